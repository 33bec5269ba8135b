import { uniqBy } from 'es-toolkit';
import { isListed } from '../atoms/access.ts';
import { type AtomRow, atomOf, findRow, type OwnedAtom, ROW_COLUMNS } from '../atoms/store.ts';
import type { Edit } from '../atoms/write.ts';
import type { Backend } from '../backend.ts';
import { Refusal } from '../refusal.ts';

/** One account writing one message. */
export interface Sender {
  backend: Backend;
  account: string;
  /** The same for the same purpose, under one `Idempotency-Key`. */
  idFor(purpose: string): string;
  write(edit: Edit): OwnedAtom;
}

export interface Recipients {
  people: OwnedAtom[];
  operators: OwnedAtom[];
}

export function listedAtoms({ now }: Backend, rows: (AtomRow | undefined)[]): OwnedAtom[] {
  return rows.flatMap((row) => (row && isListed(row, now()) ? atomOf(row) : []));
}

function ownAtoms(backend: Backend, account: string, type: string): OwnedAtom[] {
  const sql = `SELECT ${ROW_COLUMNS} FROM atoms WHERE owner = ? AND type = ?`;
  return listedAtoms(backend, backend.database.all<AtomRow>(sql, account, type));
}

/** The account's default operator. */
export function findAssistant(backend: Backend, account: string): OwnedAtom | undefined {
  return ownAtoms(backend, account, 'operator').find(({ metadata }) => metadata?.main === true);
}

function defaultOperator({ backend, account, idFor, write }: Sender): OwnedAtom {
  const set = { name: 'Assistant', 'metadata.main': true };
  return findAssistant(backend, account) ?? write({ id: idFor('assistant'), type: 'operator', set });
}

function operatorNamed({ backend, account }: Sender, wanted: string): OwnedAtom {
  const operators = ownAtoms(backend, account, 'operator');
  const isWanted = (name: unknown): boolean => typeof name === 'string' && name.toLowerCase() === wanted.toLowerCase();
  const byId = operators.filter(({ id }) => id === wanted);
  const [match, rival] =
    byId.length > 0 ? byId : operators.filter(({ name, metadata }) => [name, metadata?.label].some(isWanted));
  if (!match) throw new Refusal('notFound', `You have no operator named "${wanted}".`);
  if (rival) throw new Refusal('invalid', `Two of your operators are named "${wanted}". Name one by its id.`);
  return match;
}

/** One spelling for each email or number; `undefined` for what is neither. */
function canonicalAddress(typed: string): string | undefined {
  const address = typed.trim().toLowerCase();
  if (/^[^\s@]+@[^\s@]+$/.test(address)) return address;
  return address.replace(/[\s().-]/g, '').match(/^\+?\d{3,}$/)?.[0];
}

/** The person who has this address among their contacts. An address that nobody has makes a new person. */
function personAt({ backend, account, idFor, write }: Sender, contacts: OwnedAtom[], typed: string): OwnedAtom {
  const address = canonicalAddress(typed);
  if (!address) throw new Refusal('invalid', `"${typed}" is not an email, a number or operator://<name>.`);
  const holders = contacts
    .filter(({ name = '' }) => canonicalAddress(name) === address)
    .flatMap(({ parent, parents = [] }) => (parent ? [parent, ...parents] : parents))
    .map((id) => findRow(backend.database, id));
  const known = listedAtoms(backend, holders).find(({ type, ownerId }) => type === 'person' && ownerId === account);
  if (known) return known;
  const person = write({ id: idFor(`person ${address}`), type: 'person', set: { name: address } });
  const set = { parent: person.id, name: address, 'metadata.kind': address.includes('@') ? 'email' : 'phone' };
  write({ id: idFor(`contact ${address}`), type: 'contact', set });
  return person;
}

export function resolveRecipients(sender: Sender, to: string[]): Recipients {
  if (to.length === 0) return { people: [], operators: [defaultOperator(sender)] };
  const contacts = ownAtoms(sender.backend, sender.account, 'contact');
  const everyone = to.map((address) => {
    const operator = address.trim().match(/^operator:\/\/(.*)/is)?.[1];
    return operator === undefined ? personAt(sender, contacts, address) : operatorNamed(sender, operator.trim());
  });
  const { person = [], operator = [] } = Object.groupBy(
    uniqBy(everyone, ({ id }) => id),
    ({ type }) => type,
  );
  return { people: person, operators: operator };
}
