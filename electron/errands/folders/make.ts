import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type Failure, failure, messageOf, type Result, success } from '#shared/result.ts';
import { parseFolderName } from '#shared/worklyn/folder-name.ts';
import { isWithin, locate } from '../../storage/paths.ts';
import { entryFor, type FolderPolicy } from './policy.ts';

type MakeRefusal = Failure<'invalid' | 'forbidden' | 'folderMissing' | 'nameTaken'>;

/** Makes one folder inside home, where the policy allows it, and gives its path. */
export async function makeFolder(
  policy: FolderPolicy,
  typedParent: string,
  typedName: string,
): Promise<Result<string, MakeRefusal>> {
  const name = parseFolderName(typedName);
  if (!name.ok) return name;
  const parent = await locate(typedParent, policy.home);
  if (!isWithin(parent.path, policy.home)) return failure('forbidden', 'Folders are made only inside the home folder.');
  const path = join(parent.path, name.value);
  const entry = entryFor(policy, path);
  if (!entry.ok) return failure('forbidden', `That folder cannot be made: ${entry.error}.`);
  if (entry.value.access === 'readOnly') return failure('forbidden', `${typedParent} is read only for errands.`);
  if (!parent.exists) return failure('folderMissing', `There is no folder ${typedParent} on this computer.`);
  try {
    await mkdir(path);
    return success(path);
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    if (code === 'EEXIST') return failure('nameTaken', `Something named ${name.value} is already there.`);
    if (code === 'ENAMETOOLONG' || code === 'EINVAL') return failure('invalid', 'This disk does not accept that name.');
    return failure('forbidden', `The folder cannot be made (${messageOf(thrown)}).`);
  }
}
