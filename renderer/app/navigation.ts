import { navigate as navigateHash } from 'wouter/use-hash-location';

/** Goes to a route from anywhere, inside React or not. */
export const navigate: (route: string, options?: { replace?: boolean; state?: unknown }) => void = navigateHash;
