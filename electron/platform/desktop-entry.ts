/** Quotes one argument of an `Exec` line. The quoting rule and the file's own string rule both escape backslashes. */
function quote(argument: string): string {
  const quoted = `"${argument.replace(/["`$\\]/g, '\\$&')}"`;
  return quoted.replaceAll('\\', '\\\\').replaceAll('%', '%%').replaceAll('\n', '\\n');
}

/** An XDG autostart entry. */
export function desktopEntry(name: string, command: string[]): string {
  const exec = command.map(quote).join(' ');
  return `[Desktop Entry]\nType=Application\nName=${name}\nExec=${exec}\nTerminal=false\n`;
}
