export async function buildPanel(): Promise<void> {}
