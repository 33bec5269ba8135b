import { messageOf } from '#shared/result.ts';
import type { AgentLink } from '../driver.ts';
import type { Line, Request } from './protocol.ts';

/** Requests in both directions, on Claude Code's control protocol. */
export interface Control {
  read(line: Line): void;
  request(subtype: string, fields?: object): Promise<unknown>;
  /** Leaves its requests unanswered, so that it does not go on with a denial. */
  dropQuestions(): void;
  /** Fails the requests that still wait, since no answer will come. */
  giveUp(error: string): void;
}

export function openControl(
  link: AgentLink,
  answer: (id: string, request: Request, withdrawn: AbortSignal) => Promise<object>,
): Control {
  const ours = new Map<string, PromiseWithResolvers<unknown>>();
  const theirs = new Map<string, AbortController>();
  let sent = 0;

  async function respond({ request_id, request }: Line<'control_request'>): Promise<void> {
    const withdrawn = new AbortController();
    theirs.set(request_id, withdrawn);
    const answered = request ? answer(request_id, request, withdrawn.signal) : Promise.reject('It is not supported.');
    const result = await answered.then(
      (response) => ({ subtype: 'success', response }),
      (thrown) => ({ subtype: 'error', error: messageOf(thrown) }),
    );
    theirs.delete(request_id);
    if (!withdrawn.signal.aborted) link.send({ type: 'control_response', response: { request_id, ...result } });
  }

  return {
    read(line) {
      if (line.type === 'control_request') void respond(line);
      if (line.type === 'control_cancel_request') theirs.get(line.request_id)?.abort();
      if (line.type !== 'control_response') return;
      const { request_id, error, response } = line.response;
      if (error) ours.get(request_id)?.reject(new Error(error));
      else ours.get(request_id)?.resolve(response);
    },
    request(subtype, fields) {
      const request_id = `app-${++sent}`;
      const response = Promise.withResolvers<unknown>();
      ours.set(request_id, response);
      link.send({ type: 'control_request', request_id, request: { subtype, ...fields } });
      return response.promise.finally(() => ours.delete(request_id));
    },
    dropQuestions() {
      for (const question of theirs.values()) question.abort();
    },
    giveUp(error) {
      for (const { reject } of ours.values()) reject(new Error(error));
    },
  };
}
