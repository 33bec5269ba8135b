import type { IreneAgent } from '#shared/ipc/irene.ts';

export function agentLabel({ name, endUser }: IreneAgent): string {
  return endUser ? `${name} (${endUser})` : name;
}
