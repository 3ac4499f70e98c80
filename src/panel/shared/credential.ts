/** Kept for the tab's life only. */
const STORAGE_KEY = 'docqac-credential';

/** Takes a whole `Authorization` value. */
export function signIn(credential: string): void {
  sessionStorage.setItem(STORAGE_KEY, credential);
  location.reload();
}

export function storedCredential(): string | undefined {
  try {
    return sessionStorage.getItem(STORAGE_KEY) ?? undefined;
  } catch {
    // A browser that blocks site data can still read a collection that needs no credential.
    return undefined;
  }
}

export function signOut(): void {
  sessionStorage.removeItem(STORAGE_KEY);
  // The reader may leave, or stop the reload, before the server has answered.
  document.body.replaceChildren();
  location.reload();
}

/**
 * The back/forward cache keeps a page whole, with its text and its credential. The reader may sign out meanwhile,
 * here or at a login proxy, so a page goes into that cache empty and is loaded afresh when it comes out.
 */
export function reloadWhenRestored(): void {
  addEventListener('pagehide', ({ persisted }) => persisted && document.body.replaceChildren());
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
}
