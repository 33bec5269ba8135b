// Draws the app and tray icons. Run by hand after a change here; it needs `rsvg-convert`.
import { join } from 'node:path';
import { runStep } from '../commands.mjs';
import { root } from '../paths.mjs';

/** @param {{ from: string, to: string, badge?: string, inset?: number }} look */
function icon({ from, to, badge = '', inset = 0 }) {
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${-inset} ${-inset} ${64 + 2 * inset} ${64 + 2 * inset}">
    <linearGradient id="fill" x2="0" y2="1"><stop stop-color="${from}"/><stop offset="1" stop-color="${to}"/></linearGradient>
    <rect x="2" y="2" width="60" height="60" rx="15" fill="url(#fill)"/>
    <path d="M14 25l8 20 10-16 10 16 8-26" fill="none" stroke="#fff" stroke-width="6" stroke-linecap="round" stroke-linejoin="round"/>
    ${badge}
  </svg>`;
}

const live = { from: '#7b7ff2', to: '#4f4fd0' };
const idle = { from: '#8d9099', to: '#666a73' };
const dot = (/** @type {string} */ fill) =>
  `<circle cx="50" cy="50" r="12" fill="${fill}" stroke="#fff" stroke-width="3"/>`;
const pauseBars = `${dot('#3b3e45')}<path d="M46 45v10M54 45v10" stroke="#fff" stroke-width="3.5"/>`;

/** @type {[file: string, size: number, svg: string][]} */
const icons = [
  ['build/icons/icon.png', 1024, icon({ ...live, inset: 4 })],
  ['electron/platform/icons/app.png', 96, icon(live)],
  ['renderer/app/logo.png', 96, icon(live)],
  ['electron/platform/icons/tray-idle.png', 40, icon(live)],
  ['electron/platform/icons/tray-busy.png', 40, icon({ ...live, badge: dot('#22a565') })],
  ['electron/platform/icons/tray-attention.png', 40, icon({ ...live, badge: dot('#f08c1a') })],
  ['electron/platform/icons/tray-paused.png', 40, icon({ ...idle, badge: pauseBars })],
  ['electron/platform/icons/tray-offline.png', 40, icon(idle)],
];

for (const [file, size, input] of icons) {
  runStep('rsvg-convert', ['--width', String(size), '--output', join(root, file)], { input, stdio: ['pipe', 2, 2] });
}
