export const commands = 'SELECT 1';
