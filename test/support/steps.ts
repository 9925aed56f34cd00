export const read = (path, extra) => ({ op: 'read_text', path, ...extra });

export const write = (path, content, extra) => ({ op: 'write_text', path, content, ...extra });

export const replace = (path, pattern, replacement, extra) => ({
  op: 'replace_text',
  path,
  pattern,
  replacement,
  ...extra,
});

export const undo = (receipt) => ({ op: 'undo', ref: receipt.details_ref });
