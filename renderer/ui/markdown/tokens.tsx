// biome-ignore-all lint/suspicious/noArrayIndexKey: a token has no identity but its place
import { decodeHTMLStrict } from 'entities/decode';
import { chunk } from 'es-toolkit';
import type { MarkedToken, Token, Tokens } from 'marked';
import { createElement, Fragment, memo, type ReactNode } from 'react';
import { CodeBlock } from './code-block.tsx';
import { ExternalLink, SafeImage } from './links.tsx';
import styles from './markdown.module.css';

const ITEMS_IN_PIECE = 40;
const ROWS_IN_PIECE = 60;

/** Draws something long in pieces, which the browser neither lays out nor paints while they are out of sight. */
export function inPieces<Part>(
  parts: Part[],
  size: number,
  drawPiece: (parts: Part[], index: number, className?: string) => ReactNode,
): ReactNode {
  const pieces = parts.length > 0 ? chunk(parts, size) : [[]];
  return pieces.map((piece, index) => drawPiece(piece, index, index < pieces.length - 1 ? styles.piece : undefined));
}

export const Blocks = memo(
  ({ tokens, className }: { tokens: Token[]; className?: string }) => (
    <div className={className}>
      {tokens.map((token, index) => (
        <Block key={index} token={token} />
      ))}
    </div>
  ),
  ({ tokens, className }, next) =>
    className === next.className &&
    tokens.length === next.tokens.length &&
    tokens.every((token, index) => token === next.tokens[index]),
);

const Block = memo(function Block({ token }: { token: Token }): ReactNode {
  return draw(token as MarkedToken);
});

const ListItem = memo(function ListItem({ item }: { item: Tokens.ListItem }): ReactNode {
  return <li className={item.task ? styles.task : undefined}>{drawAll(item.tokens)}</li>;
});

const Row = memo(function Row({ cells }: { cells: Tokens.TableCell[] }): ReactNode {
  return (
    <tr>
      {cells.map(({ header, align, tokens }, key) =>
        createElement(header ? 'th' : 'td', { key, style: { textAlign: align ?? undefined } }, drawAll(tokens)),
      )}
    </tr>
  );
});

function drawAll(tokens: Token[]): ReactNode {
  return tokens.map((token, index) => <Fragment key={index}>{draw(token as MarkedToken)}</Fragment>);
}

function draw(token: MarkedToken): ReactNode {
  switch (token.type) {
    case 'text':
      return token.tokens ? drawAll(token.tokens) : decodeHTMLStrict(token.text);
    case 'escape':
      return token.text;
    case 'html':
      if (/^<br ?\/?>$/i.test(token.raw)) return <br />;
      return token.block ? <p className={styles.verbatim}>{token.raw.trimEnd()}</p> : token.raw;
    case 'paragraph':
      return <p>{drawAll(token.tokens)}</p>;
    case 'heading':
      // The page has the one first-level heading.
      return createElement(`h${Math.min(token.depth + 1, 6)}`, null, drawAll(token.tokens));
    case 'strong':
    case 'em':
    case 'del':
    case 'blockquote':
      return createElement(token.type, null, drawAll(token.tokens));
    case 'br':
    case 'hr':
      return createElement(token.type);
    case 'codespan':
      return <code>{token.text}</code>;
    case 'code':
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0]} />;
    case 'link':
      return <ExternalLink href={decodeHTMLStrict(token.href)}>{drawAll(token.tokens)}</ExternalLink>;
    case 'image':
      return <SafeImage source={decodeHTMLStrict(token.href)} description={decodeHTMLStrict(token.text)} />;
    case 'checkbox':
      return (
        <input type="checkbox" checked={token.checked} disabled aria-label={token.checked ? 'Done' : 'Not done'} />
      );
    case 'list':
      return inPieces(token.items, ITEMS_IN_PIECE, (items, key, className) =>
        createElement(
          token.ordered ? 'ol' : 'ul',
          { key, className, start: token.ordered ? Number(token.start) + key * ITEMS_IN_PIECE : undefined },
          items.map((item, index) => <ListItem key={index} item={item} />),
        ),
      );
    case 'table':
      return inPieces(token.rows, ROWS_IN_PIECE, (rows, key, className) => (
        <table key={key} className={className}>
          <thead>
            <Row cells={token.header} />
          </thead>
          <tbody>
            {rows.map((cells, index) => (
              <Row key={index} cells={cells} />
            ))}
          </tbody>
        </table>
      ));
    default:
      return null;
  }
}
