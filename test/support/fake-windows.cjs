// Stands in for cmd.exe or powershell.exe, whichever its first argument names.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');

const MAX_COMMAND_LINE = 8191;

/** A word is split off as the C runtime does it: `""` within quotes is one quote, and so is `\"`. */
function unquote(word) {
  if (!word.startsWith('"')) return word;
  const halved = word.slice(1).replace(/(\\+)"/g, (_, run) => `${run.slice(run.length / 2)}"`);
  return halved.slice(0, -1).replaceAll('""', '"');
}

/** Runs what the shim names with the shim's own arguments, and fails where cmd.exe would have acted on them. */
function cmd() {
  const line = process.argv.at(-1).slice(1, -1);
  if (line.length > MAX_COMMAND_LINE) throw new Error('The command line is too long.');
  const [, escapedShim, rest] = /^((?:\^.|[^ ^])+) ?(.*)$/.exec(line);
  const expanded = rest.replace(/%cd:~,%|%\w+%/g, (name) => (name === '%cd:~,%' ? '' : 'EXPANDED'));
  if (/[&|<>^]/.test(expanded.replace(/"[^"]*"/g, ''))) throw new Error('An argument became a command.');
  const args = (expanded.match(/(?:"[^"]*")+|\S+/g) ?? []).map(unquote);
  const target = /^@"(.*)" %\*/.exec(fs.readFileSync(escapedShim.replace(/\^(.)/g, '$1'), 'utf8'))[1];
  process.exit(spawnSync(target, args, { stdio: 'inherit' }).status ?? 1);
}

function powershell() {
  for (const pid of fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    try {
      const stat = fs.readFileSync(`/proc/${pid}/stat`, 'latin1');
      const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      if (fields[0] !== 'Z') process.stdout.write(`${pid} ${fields[1]} - R ${fields[19].padStart(18, '0')}\r\n`);
    } catch {
      // The process has just ended.
    }
  }
}

({ cmd, powershell })[process.argv[2]]();
