export const history = `
CREATE INDEX batches_changing ON batches (id) WHERE is_changing;
CREATE INDEX changes_by_path ON changes (path, batch);
`;
