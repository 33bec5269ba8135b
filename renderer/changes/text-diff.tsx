import { HighlightStyle, LanguageDescription, syntaxHighlighting } from '@codemirror/language';
import { languages } from '@codemirror/language-data';
import { Change, diff, MergeView, unifiedMergeView } from '@codemirror/merge';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { diffLines } from 'diff';
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import styles from './changes.module.css';

const PATIENCE_MS = { lines: 1000, words: 5 };
const MAX_COMPARED_CHARACTERS = 20_000;

const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null, tags.meta, tags.link], color: 'var(--accent-text)' },
  { tag: [tags.string, tags.regexp], color: 'var(--success)' },
  { tag: [tags.number, tags.typeName, tags.className, tags.atom], color: 'var(--warning)' },
  { tag: [tags.function(tags.variableName), tags.tagName, tags.attributeName, tags.heading], color: 'var(--danger)' },
  { tag: tags.comment, color: 'var(--text-muted)', fontStyle: 'italic' },
]);

const tint = (tone: string, percent: number): { background: string } => ({
  background: `color-mix(in srgb, var(--${tone}) ${percent}%, transparent) !important`,
});
const theme = EditorView.theme({
  '&': { color: 'var(--text)', fontSize: 'var(--text-sm)', outline: 'none !important' },
  '.cm-scroller': { fontFamily: 'var(--font-mono)', lineHeight: '1.6' },
  '.cm-content': { caretColor: 'var(--text) !important' },
  '.cm-gutters': { background: 'var(--surface)', color: 'var(--text-muted)', border: 'none' },
  '.cm-lineNumbers .cm-gutterElement': { minWidth: '44px', padding: '0 8px', cursor: 'pointer' },
  '.cm-lineNumbers .cm-gutterElement:hover': { background: 'var(--accent-soft)', color: 'var(--accent-text)' },
  '&.cm-merge-a .cm-changedLine, .cm-deletedChunk': tint('danger', 10),
  '&.cm-merge-b .cm-changedLine': tint('success', 10),
  '&.cm-merge-a .cm-changedText, .cm-deletedChunk .cm-deletedText': tint('danger', 20),
  '&.cm-merge-b .cm-changedText': tint('success', 20),
  // Colours would be too faint on the stronger tint.
  '.cm-changedText, .cm-changedText *, .cm-deletedText, .cm-deletedText *': { color: 'var(--text) !important' },
  '.cm-collapsedLines::before, .cm-collapsedLines::after': { content: 'none !important' },
  '.cm-collapsedLines': {
    background: 'var(--sunken) !important',
    color: 'var(--text-muted) !important',
    fontFamily: 'var(--font)',
  },
});

/** The viewer's own comparison is by character, and gives up on a long file. So lines are matched first. */
function diffByLines(before: string, after: string): readonly Change[] {
  const parts = diffLines(before, after, { timeout: PATIENCE_MS.lines });
  if (!parts) return [new Change(0, before.length, 0, after.length)];
  const changes: Change[] = [];
  let [fromA, toA, fromB, toB] = [0, 0, 0, 0];
  for (const { added, removed, value } of [...parts, { added: false, removed: false, value: '' }]) {
    if (removed) toA += value.length;
    else if (added) toB += value.length;
    else {
      const [old, now] = [before.slice(fromA, toA), after.slice(fromB, toB)];
      const isCompared = old.length + now.length < MAX_COMPARED_CHARACTERS;
      const inside = isCompared
        ? diff(old, now, { timeout: PATIENCE_MS.words })
        : [new Change(0, old.length, 0, now.length)];
      for (const each of inside)
        changes.push(new Change(fromA + each.fromA, fromA + each.toA, fromB + each.fromB, fromB + each.toB));
      [fromA, fromB] = [toA + value.length, toB + value.length];
      [toA, toB] = [fromA, fromB];
    }
  }
  return changes;
}

export interface LinePlace {
  side: 'before' | 'after';
  line: number;
  quote: string;
}

interface TextDiffProps {
  path: string;
  before: string;
  after: string;
  isSplit: boolean;
  onComment(place: LinePlace): void;
}

const languageOf = (path: string): LanguageDescription | null =>
  LanguageDescription.matchFilename(languages, path.slice(path.lastIndexOf('/') + 1));

export function TextDiff({ path, before, after, isSplit, onComment }: TextDiffProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const comment = useEffectEvent(onComment);
  // The text is shown at once, and again in colour when its language has loaded.
  useRead(['language', path], async () => Boolean(await languageOf(path)?.load()));
  const language = languageOf(path)?.support;

  useEffect(() => {
    if (!host.current) return;
    // In a shadow root CodeMirror adopts its style sheets, and needs no style element, which the page refuses.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: 'open' });
    function extensionsFor(side: LinePlace['side']): Extension[] {
      function commentAt({ state }: EditorView, position: number): boolean {
        const { number, text } = state.doc.lineAt(position);
        comment({ side, line: number, quote: text });
        return true;
      }
      return [
        lineNumbers({ domEventHandlers: { click: (view, line) => commentAt(view, line.from) } }),
        keymap.of([{ key: 'c', run: (view) => commentAt(view, view.state.selection.main.head) }]),
        EditorView.contentAttributes.of({ 'aria-label': `${path}, ${side}` }),
        [EditorState.readOnly.of(true), highlightSpecialChars()],
        // Two wrapped sides drift apart when the window is resized.
        isSplit ? [] : EditorView.lineWrapping,
        [theme, syntaxHighlighting(highlighting), language ?? []],
      ];
    }
    const options = { collapseUnchanged: { margin: 3, minSize: 6 }, diffConfig: { override: diffByLines } };
    const place = { root, parent: root };
    let view: MergeView | EditorView;
    if (!before || !after) {
      // With nothing to compare, it is a plain text of one colour, of which only the lines in sight are drawn.
      const [side, tone] = after ? (['after', 'success'] as const) : (['before', 'danger'] as const);
      const tinted = EditorView.theme({ '.cm-line': tint(tone, 10) });
      view = new EditorView({ ...place, doc: after || before, extensions: [extensionsFor(side), tinted] });
    } else if (isSplit) {
      const [a, b] = [
        { doc: before, extensions: extensionsFor('before') },
        { doc: after, extensions: extensionsFor('after') },
      ];
      view = new MergeView({ ...place, ...options, a, b });
    } else {
      const unified = unifiedMergeView({ ...options, original: before, mergeControls: false });
      view = new EditorView({ ...place, doc: after, extensions: [extensionsFor('after'), unified] });
    }
    return () => view.destroy();
  }, [path, before, after, isSplit, language]);

  return <div ref={host} className={styles.text} />;
}
