import { createScanner, type Node } from 'jsonc-parser';
import { Failure } from '../../platform/errors.ts';
import { parseJsoncTree } from './jsonc.ts';

/** Between two tokens of a valid document there is nothing but these and white space. */
const commentOrComma = /\/\/[^\r\n]*|\/\*[^]*?\*\/|,/g;

/**
 * Sets one property, making the objects above it as needed, and keeps every other byte. The
 * library's own `modify` reformats neighbours and moves their comments.
 */
export function setJsoncProperty(text: string, keys: string[], value: unknown): string {
  const root = treeOf(text);
  if (!root) return setJsoncProperty(text.replace(/^\uFEFF?/, `$&{}${eolOf(text)}`), keys, value);

  let node = root;
  for (const [depth, key] of keys.entries()) {
    if (node.type !== 'object') {
      const name = keys.slice(0, depth).join('.') || 'the top level';
      throw new Failure('invalid_json', `${name} is not an object.`);
    }
    const child = findProperty(node, key)?.children?.[1];
    if (!child) {
      const nested = keys.slice(depth + 1).reduceRight((inner, name) => ({ [name]: inner }), value);
      return append(text, node, key, nested);
    }
    node = child;
  }
  const formatted = format(text, value, indentAt(text, node.offset));
  return text.slice(0, node.offset) + formatted + text.slice(endOf(node));
}

/** Takes out one property with its comma, if it is there. Comments around it stay. */
export function removeJsoncProperty(text: string, keys: string[]): string {
  let node = treeOf(text);
  for (const key of keys) node = node && findProperty(node, key)?.children?.[1];
  const property = node?.parent;
  const object = property?.parent;
  if (!property || !object?.children) return text;

  const index = object.children.indexOf(property);
  const [previous, next] = [object.children[index - 1], object.children[index + 1]];
  const start = previous ? endOf(previous) : object.offset + 1;
  const end = next?.offset ?? endOf(object) - 1;
  let before = text.slice(start, property.offset);
  let after = text.slice(endOf(property), end);
  if (hasComma(after)) after = dropComma(after);
  else before = dropComma(before);

  // Its line goes too, unless something else is on it.
  const endsLine = /^[ \t]*[\r\n]/.test(after);
  const followsLineComment = lastToken(before)?.[0].startsWith('//');
  const isAloneInLine = endsLine || (!next && !/\S/.test(after) && !followsLineComment);
  if (isAloneInLine) before = before.slice(0, contentEnd(before));
  // A key that is there twice counts as long as either is.
  return removeJsoncProperty(text.slice(0, start) + before + after + text.slice(end), keys);
}

/** True for a file with no value in it, which clients take for an empty object. */
export function isBlankJsonc(text: string): boolean {
  const scanner = createScanner(text.replace(/^\uFEFF/, ' '), true);
  scanner.scan();
  return scanner.getTokenOffset() >= text.length;
}

export function eolOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? '\n';
}

function treeOf(text: string): Node | undefined {
  return isBlankJsonc(text) ? undefined : parseJsoncTree(text);
}

/** The last of its name, which is the one that parsers keep. */
function findProperty(object: Node, key: string): Node | undefined {
  if (object.type !== 'object') return undefined;
  return object.children?.findLast((property) => property.children?.[0]?.value === key);
}

function append(text: string, object: Node, key: string, value: unknown): string {
  const last = object.children?.at(-1);
  const start = last ? endOf(last) : object.offset + 1;
  const gap = text.slice(start, endOf(object) - 1);
  const outer = indentAt(text, object.offset);
  const isOnOwnLine = last && text.slice(object.offset, last.offset).includes('\n');
  const indent = isOnOwnLine ? indentAt(text, last.offset) : outer + indentUnit(text);
  const isOneLine = last && !/[\r\n]/.test(text.slice(object.offset, endOf(object)));
  const property = isOneLine
    ? ` ${JSON.stringify(key)}: ${JSON.stringify(value)}`
    : `${eolOf(text)}${indent}${JSON.stringify(key)}: ${format(text, value, indent)}`;

  const [comments, space] = [gap.slice(0, contentEnd(gap)), gap.slice(contentEnd(gap))];
  const added = hasComma(gap)
    ? `${comments}${property},`
    : `${last ? ',' : ''}${comments}${property}`;
  const closing = last || /[\r\n]/.test(space) ? space : eolOf(text) + outer;
  return text.slice(0, start) + added + closing + text.slice(start + gap.length);
}

function format(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll('\n', eolOf(text) + indent);
}

function indentUnit(text: string): string {
  return /^([ \t]+)"/m.exec(text)?.[1] ?? '  ';
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

function lastToken(gap: string): RegExpExecArray | undefined {
  return [...gap.matchAll(commentOrComma)].at(-1);
}

function contentEnd(gap: string): number {
  const last = lastToken(gap);
  return last ? last.index + last[0].length : 0;
}

function hasComma(gap: string): boolean {
  return dropComma(gap) !== gap;
}

function dropComma(gap: string): string {
  return gap.replaceAll(commentOrComma, (found) => (found === ',' ? '' : found));
}

function endOf(node: Node): number {
  return node.offset + node.length;
}
