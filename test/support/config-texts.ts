import * as fc from 'fast-check';

const gap = fc
  .array(fc.constantFrom(' ', '\t', '\n', '\n  ', '// a, "b" }  \n', '/* , { */', '/*\n // é */'), {
    maxLength: 3,
  })
  .map((parts) => parts.join(''));

const leaf = fc.constantFrom(
  '1.50',
  'null',
  '"a // b, /* c"',
  '[1, 2,]',
  '{}',
  '{ "deckhand": 1 }',
);

function object(keys, valueOf) {
  const property = (key) =>
    fc
      .tuple(gap, gap, valueOf(key), gap)
      .map(([lead, middle, value, tail]) => `${lead}"${key}":${middle}${value}${tail}`);
  return fc
    .shuffledSubarray(keys)
    .chain((chosen) => fc.tuple(fc.tuple(...chosen.map(property)), fc.boolean(), gap))
    .map(
      ([all, hasComma, tail]) => `{${all.join(',')}${hasComma && all.length ? ',' : ''}${tail}}`,
    );
}

const asSaved = (texts) =>
  fc
    .tuple(texts, fc.constantFrom('\n', '\r\n'), fc.constantFrom('', '\uFEFF'))
    .map(([text, eol, mark]) => mark + text.replaceAll('\n', eol));

/** JSON as people write it, with or without `mcpServers`, and sometimes with no value at all. */
export const jsoncTexts = asSaved(
  fc
    .tuple(
      gap,
      fc.option(
        object(['mcpServers', 'theme', '名'], (key) =>
          key === 'mcpServers' ? object(['one', 'two', 'three'], () => leaf) : leaf,
        ),
        { nil: '', freq: 10 },
      ),
      gap,
      fc.constantFrom('', '// the end'),
    )
    .map((parts) => parts.join('')),
);

export const tomlTexts = asSaved(
  fc
    .tuple(
      fc.subarray([
        '# mine',
        'model = "x" # é',
        'big = 9007199254740993',
        'notes = """\n[mcp_servers.deckhand]\n"""',
        '',
        '[mcp_servers]',
        '[mcp_servers.other]\nargs = [\n  ["a"]\n]',
        '\t[projects."/a b"]\n\ttrust_level = "trusted"',
        '# the end',
      ]),
      fc.constantFrom('', '\n', '\n\n'),
    )
    .map(([lines, end]) => lines.join('\n') + end),
);
