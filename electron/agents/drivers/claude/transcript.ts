import type { ToolCall } from '#shared/conversation/events.ts';
import { findBlocked } from '../blocked.ts';
import type { AgentLink, LaunchRequest, Verdict } from '../driver.ts';
import type { Block, Line, MessageLine } from './protocol.ts';
import { describeCall, diffsOf, trackPlan } from './tool-calls.ts';

/** A shorter wait for the provider is not worth a notice. */
const NOTICED_WAIT_MS = 5000;

/** Tells the turn's report what Claude Code says and does. Gives the verdict with a line that ends one of its turns. */
export function followTranscript(
  link: AgentLink,
  request: LaunchRequest,
  { onCallEnded, costOf }: { onCallEnded(id: string): void; costOf(total: number): number | undefined },
): (line: Line) => Verdict | undefined {
  const calls = new Map<string, ToolCall>();
  const planAfter = trackPlan();
  // Streamed text is printed once more as a whole block.
  let wasStreamed = false;
  // A resumed session first reports any command that was cut off, with an empty result of its own.
  let isReportingTask = false;
  // At the output limit it has the model go on, and its result then holds the last part alone.
  let wasCut = false;
  let isContinuation = false;
  let wasCompacted = false;
  let lastError: string | undefined;
  let resetsAt: number | undefined;

  function readSystem(line: Line<'system'>): Verdict | undefined {
    isReportingTask ||= line.subtype === 'task_notification';
    wasCompacted ||= line.subtype === 'compact_boundary';
    if (line.subtype === 'init' && line.session_id) link.report.session(line.session_id);
    if (line.subtype === 'permission_denied') link.report.deny(line.tool_use_id);
    if (line.subtype !== 'api_retry') return undefined;
    if (line.retry_delay_ms >= NOTICED_WAIT_MS) {
      const answer = line.error_status ? `answered ${line.error_status}` : 'did not answer';
      link.report.notice(
        `The provider ${answer}. Claude Code tries again in ${Math.round(line.retry_delay_ms / 1000)} s.`,
      );
    }
    // One retry may renew a token. Claude Code would go on for three minutes.
    const isRefused = line.error_status === 401 && line.attempt > 1;
    return isRefused ? { ok: false, error: 'The provider refused its credentials (401).' } : undefined;
  }

  function readStream({ event: { type, delta } }: Line<'stream_event'>): void {
    if (type === 'content_block_start') wasStreamed = false;
    if (delta?.thinking) link.report.think(delta.thinking);
    if (delta?.stop_reason) wasCut = delta.stop_reason === 'max_tokens';
    if (!delta?.text) return;
    if (!wasStreamed) isContinuation = wasCut;
    (wasStreamed || wasCut ? link.report.sayMore : link.report.say)(delta.text);
    wasStreamed = true;
  }

  function readToolResult({ tool_use_id: id, content, is_error }: Block<'tool_result'>, line: MessageLine): void {
    const { report } = link;
    const call = calls.get(id);
    calls.delete(id);
    onCallEnded(id);
    const output = content.flatMap(({ text }) => text ?? []).join('\n');
    const images = content.flatMap(({ source }) => (source ? [`data:${source.media_type};base64,${source.data}`] : []));
    const { originalFile, task } = line.tool_use_result;
    const diffs = call?.name === 'Write' && originalFile !== undefined ? diffsOf(call, originalFile) : undefined;
    report.toolResult(id, output, is_error, { diffs, images: images.length > 0 ? images : undefined });
    const plan = call && !is_error && !call.author && planAfter(call, task?.id);
    if (plan) report.plan(plan);
    if (call?.name === 'Bash') for (const denial of findBlocked(output, request)) report.noteDenial(denial);
  }

  function readMessage(line: MessageLine): void {
    const parent = line.parent_tool_use_id;
    const author = parent && String(calls.get(parent)?.input.subagent_type ?? 'Subagent');
    if (line.type === 'assistant' && !parent) lastError = line.error;
    for (const block of line.message.content) {
      if (block?.type === 'tool_use') {
        const call = { ...describeCall(block.id, block.name, block.input), author };
        calls.set(call.id, call);
        link.report.toolCall(call);
      }
      if (block?.type === 'tool_result') readToolResult(block, line);
      if (block?.type !== 'text' || line.type !== 'assistant' || line.error || parent) continue;
      if (!wasStreamed) link.report.say(block.text);
      wasStreamed = false;
    }
  }

  function verdictOf(line: Line<'result'>): Verdict {
    const error = line.result || line.errors.join('\n');
    if (line.stop_reason === 'refusal') return { ok: false, error, code: 'refusal' };
    if (!line.is_error) return { ok: true };
    if (line.api_error_status === 429) return { ok: false, error, code: 'usageLimit', resetsAt };
    return { ok: false, error, code: lastError === 'max_output_tokens' ? 'cutOff' : undefined };
  }

  function readResult(line: Line<'result'>): Verdict {
    const { report } = link;
    for (const denial of line.permission_denials) report.deny(denial.tool_use_id);
    if (line.usage) {
      const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens: output } = line.usage;
      const input = input_tokens + cache_creation_input_tokens + cache_read_input_tokens;
      report.countTokens({ input, output, cost: costOf(line.total_cost_usd) });
    }
    const onlyCompacted = wasCompacted && !line.num_turns ? 'The conversation so far was summed up.' : '';
    if (!line.is_error && !isContinuation) report.setAnswer(line.result || onlyCompacted);
    const verdict = verdictOf(line);
    wasStreamed = wasCut = isContinuation = wasCompacted = isReportingTask = false;
    lastError = undefined;
    calls.clear();
    return verdict;
  }

  return (line) => {
    if (line.type === 'system') return readSystem(line);
    if (line.type === 'stream_event' && !line.parent_tool_use_id) readStream(line);
    if (line.type === 'assistant' || line.type === 'user') readMessage(line);
    if (line.type === 'rate_limit_event') {
      const { status, resetsAt: seconds } = line.rate_limit_info;
      resetsAt = status === 'rejected' && seconds ? seconds * 1000 : undefined;
    }
    if (line.type !== 'result') return undefined;
    if (!isReportingTask || line.num_turns !== 0 || line.is_error) return readResult(line);
    isReportingTask = false;
    return undefined;
  };
}
