export const commandMethods = {};
