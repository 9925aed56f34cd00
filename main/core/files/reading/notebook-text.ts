import { z } from 'zod';
import { Failure } from '../../../platform/errors.ts';
import { clipAround } from '../../../platform/strings.ts';
import { plainOutput } from '../../text/plain-output.ts';

const maxOutputChars = 2000;

const lines = z.union([z.string(), z.array(z.string()).transform((each) => each.join(''))]);
const output = z.object({
  text: lines.optional(),
  data: z.looseObject({ 'text/plain': lines.optional() }).optional(),
  ename: z.string().optional(),
  evalue: z.string().optional(),
});
const notebook = z.object({
  cells: z.array(
    z.object({ cell_type: z.string(), source: lines, outputs: z.array(output).default([]) }),
  ),
});

/** A Jupyter notebook's cells, with the text of their outputs. */
export function notebookText(json: string): string {
  return parse(json)
    .cells.flatMap(({ cell_type: type, source, outputs }, index) => [
      `--- cell ${index + 1}, ${type}`,
      source,
      ...outputs.flatMap((each) => ['--- output', describeOutput(each)]),
    ])
    .map((part) => (part.endsWith('\n') ? part : `${part}\n`))
    .join('');
}

function parse(json: string): z.output<typeof notebook> {
  try {
    return notebook.parse(JSON.parse(json));
  } catch (error) {
    const cause = error instanceof SyntaxError ? error.message : 'it has no cells of format 4';
    throw new Failure(
      'invalid_arguments',
      `The notebook is damaged: ${cause}. read_text in ops_batch shows it as it is.`,
    );
  }
}

function describeOutput({ text, data = {}, ename, evalue }: z.output<typeof output>): string {
  const others = Object.keys(data).filter((type) => type !== 'text/plain');
  const shown = text ?? data['text/plain'] ?? (ename ? `${ename}: ${evalue}` : '');
  return (
    clipAround(plainOutput(shown), 0, maxOutputChars) + others.map((type) => ` [${type}]`).join('')
  );
}
