// Oxlint's own import rules match the text of a specifier. Layers need the path that it leads to.
import { relative, sep } from 'node:path';
import type { RuleTester } from 'oxlint/plugins-dev';
import { findViolation } from './layers.ts';

type Rule = Parameters<RuleTester['run']>[1];

interface Source {
  range: [number, number];
  value?: unknown;
}

const layers: Rule = {
  create(context) {
    const file = relative(context.cwd, context.filename).replaceAll(sep, '/');
    const check = (source: Source | null | undefined, typeOnly: boolean): void => {
      if (typeof source?.value !== 'string') return;
      const message = findViolation({ file, specifier: source.value, typeOnly });
      if (message) context.report({ node: source, message });
    };
    return {
      ImportDeclaration: (node) => check(node.source, node.importKind === 'type'),
      ExportNamedDeclaration: (node) => check(node.source, node.exportKind === 'type'),
      ExportAllDeclaration: (node) => check(node.source, node.exportKind === 'type'),
      ImportExpression: (node) => check(node.source, false),
      TSImportType: (node) => check(node.source, true),
      CallExpression({ callee, arguments: [source] }) {
        if (callee.type === 'Identifier' && callee.name === 'require') check(source, false);
      },
    };
  },
};

export default { meta: { name: 'deckhand' }, rules: { layers } };
