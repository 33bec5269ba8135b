import { join } from 'node:path';
import { projectRoot } from './app.ts';

export const FIXTURES = join(projectRoot, 'test/fixtures');

/** A workspace is keyed by its server's address, so the fixture's server has a fixed port. */
export const FIXTURE_PORT = 28_735;
