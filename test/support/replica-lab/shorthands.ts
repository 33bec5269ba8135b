import { generateCorpus } from '../corpus.ts';

export const rename = (id, name, type = 'note') => ({ id, type, set: { name } });
export const nameOf = async (rig, id) => (await rig.ask('getMany', [id]))[0]?.name;
export const notes = (count) =>
  [...generateCorpus({ count })].map(({ parent, parents, ...atom }) => ({ ...atom, type: 'note' }));

export const isOwnListing = ({ path, query }) =>
  path === '/atoms' && !['id', 'parent', 'memberOf', 'shared'].some((name) => query.has(name));
