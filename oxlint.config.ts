import { defineConfig } from 'oxlint';

// Rules that only make sense where values have declared types.
const TYPED_RULES = [
  'typescript/no-explicit-any',
  'typescript/no-misused-spread',
  'typescript/no-non-null-assertion',
  'typescript/no-unsafe-argument',
  'typescript/no-unsafe-assignment',
  'typescript/no-unsafe-call',
  'typescript/no-unsafe-member-access',
  'typescript/no-unsafe-return',
  'typescript/explicit-module-boundary-types',
  'typescript/restrict-template-expressions',
  'typescript/require-array-sort-compare',
];

export default defineConfig({
  options: { typeAware: true, denyWarnings: true, reportUnusedDisableDirectives: 'error' },
  plugins: ['typescript', 'import', 'unicorn', 'oxc'],
  jsPlugins: ['./scripts/lint/plugin.ts'],
  categories: { correctness: 'error', suspicious: 'error' },
  rules: {
    ...typedRules('error'),
    'deckhand/layers': 'error',
    'import/no-cycle': ['error', { ignoreTypes: false }],
    'import/no-default-export': 'error',
    'import/no-duplicates': 'error',
    'unicorn/filename-case': ['error', { case: 'kebabCase' }],
    'unicorn/prefer-node-protocol': 'error',
    'typescript/consistent-type-imports': ['error', { disallowTypeAnnotations: false }],
    'typescript/no-import-type-side-effects': 'error',
    // The SDK marks its low-level server as deprecated to steer simple servers away from it.
    'typescript/no-deprecated': ['error', { allow: ['Server'] }],
    'typescript/no-misused-promises': 'error',
    'typescript/only-throw-error': 'error',
    'typescript/return-await': ['error', 'error-handling-correctness-only'],
    'typescript/switch-exhaustiveness-check': [
      'error',
      { considerDefaultExhaustiveForUnions: true },
    ],
    eqeqeq: 'error',
    'no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    'prefer-const': 'error',
    // What comes from outside is parsed by zod. Rows and notes that we wrote ourselves are asserted.
    'typescript/no-unsafe-type-assertion': 'off',
    // The compiler's noImplicitReturns covers this, and understands exhaustive switches.
    'typescript/consistent-return': 'off',
    // A small helper reads best inside the one function that uses it.
    'unicorn/consistent-function-scoping': 'off',
    // The MCP SDK's transports have `onmessage` and `onclose` properties, and no listeners.
    'unicorn/prefer-add-event-listener': 'off',
  },
  overrides: [
    { files: ['test/**', '**/*.{js,cjs}'], rules: typedRules('off') },
    {
      files: ['test/**'],
      plugins: ['vitest'],
      rules: {
        'vitest/no-focused-tests': 'error',
        'vitest/no-identical-title': 'error',
        'vitest/valid-expect': ['error', { maxArgs: 2 }],
      },
    },
    // Their tools load these by default export.
    {
      files: ['**/*.config.ts', 'scripts/lint/plugin.ts'],
      rules: { 'import/no-default-export': 'off' },
    },
  ],
});

function typedRules(level: 'error' | 'off'): Record<string, 'error' | 'off'> {
  return Object.fromEntries(TYPED_RULES.map((rule) => [rule, level]));
}
