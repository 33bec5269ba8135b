import { safeStorage } from 'electron';
import type { Keyring } from '../services.ts';

export const keyring: Keyring = {
  // On Linux `basic_text` is a password built into Chromium, which protects nothing.
  isAvailable: () =>
    safeStorage.isEncryptionAvailable() &&
    (process.platform !== 'linux' || safeStorage.getSelectedStorageBackend() !== 'basic_text'),
  encrypt: (text) => safeStorage.encryptString(text).toString('base64'),
  decrypt: (sealed) => safeStorage.decryptString(Buffer.from(sealed, 'base64')),
};
