export const trust = 'SELECT 1';
