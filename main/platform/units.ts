export const mebibyte = 1024 * 1024;
export const hourMs = 60 * 60 * 1000;
export const dayMs = 24 * hourMs;
