import type { RowData } from '../../core/files/batches/batch.ts';
import { cutToFit, positionAfter } from '../../core/text/text-window.ts';
import { clipEnd } from '../../platform/strings.ts';
import { jsonBytes, takeFitting } from '../fit-result.ts';

/** Text that is worth nothing if it is cut. */
const neverTruncated = new Set(['step_id', 'operation', 'state', 'code', 'sha256']);

/** The rows that fit in `maxBytes` of JSON. A first row that does not is cut, so paging gets on. */
export function fitRows(rows: Iterable<RowData>, maxBytes: number): RowData[] {
  let first: RowData | undefined;
  const fitted = takeFitting(rows, maxBytes, (row) => {
    first ??= row;
    return jsonBytes(row);
  });
  return fitted.length === 0 && first ? [cutRow(first, maxBytes)] : fitted;
}

function cutRow(whole: RowData, maxBytes: number): RowData {
  const row = { ...whole };
  const cutFields = new Set<string>();
  while (jsonBytes(row) > maxBytes) {
    const [field, text] = longestText(row);
    if (text.length <= 2) break;
    const share = 1 - (jsonBytes(row) - maxBytes) / jsonBytes(text);
    const length = Math.max(1, Math.floor(text.length * Math.max(share, 0.1)));
    Object.assign(row, cutField(row, field, text, length), {
      truncated_fields: [...cutFields.add(field)],
    });
  }
  return row;
}

/** The text of a file is cut as a shorter read would be, so that `next_line` stays true. */
function cutField(row: RowData, field: string, text: string, length: number): RowData {
  const { line, char = 0, lines } = row;
  if (field !== 'value' || lines === undefined) return { [field]: clipEnd(text, length) };
  const value = cutToFit(text, length);
  return { value, next_char: undefined, ...positionAfter(value, Number(line ?? 1), Number(char)) };
}

function longestText(row: RowData): [field: string, text: string] {
  let longest: [string, string] = ['', ''];
  for (const [field, value] of Object.entries(row)) {
    if (
      typeof value === 'string' &&
      !neverTruncated.has(field) &&
      value.length > longest[1].length
    ) {
      longest = [field, value];
    }
  }
  return longest;
}
