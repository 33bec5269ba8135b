#!/usr/bin/env node
// The `worklyn-companion` command of an npm install.
import { launch } from './launch.mjs';

process.exit(await launch(process.argv.slice(2)));
