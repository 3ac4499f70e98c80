import { signIn, signOut, storedCredential } from '../shared/credential.js';
import { create, icon } from '../shared/dom.js';
import { button, type Frame, showMessage } from './frame.js';

const DOOR = 'M8 3.5H5.5a2 2 0 0 0-2 2v9a2 2 0 0 0 2 2H8M8.5 10h8M13 6.5l3.5 3.5-3.5 3.5';

const SCHEMES = {
  Bearer: { name: 'docqac key or token', secret: 'Key or token' },
  ApiKey: { name: 'Elasticsearch API key', secret: 'Encoded API key' },
  Basic: { name: 'Elasticsearch user', secret: 'Password' },
};

type Scheme = keyof typeof SCHEMES;

export function signOutButton(): HTMLElement {
  const element = button({ class: 'sign-out', 'aria-label': 'Sign out', title: 'Sign out' }, icon(DOOR), signOut);
  element.append(create('span', { class: 'sign-out-label' }, 'Sign out'));
  return element;
}

function authorizationOf(scheme: Scheme, user: string, secret: string): string {
  if (scheme !== 'Basic') return `${scheme} ${secret.trim().replace(/^(bearer|apikey) +/i, '')}`;
  return `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(`${user.trim()}:${secret}`)))}`;
}

function signInForm(): HTMLFormElement {
  const radios = Object.entries(SCHEMES).map(([value, { name }]) =>
    create('label', {}, create('input', { type: 'radio', name: 'scheme', value }), name),
  );
  const user = create('input', { autocomplete: 'username' });
  const secret = create('input', { type: 'password', autocomplete: 'current-password', required: '' });
  const userField = create('label', { class: 'field' }, 'User name', user);
  const secretName = create('span');
  const form = create(
    'form',
    {},
    create('fieldset', { 'aria-label': 'Kind of credential' }, ...radios),
    userField,
    create('label', { class: 'field' }, secretName, secret),
    create('button', { class: 'primary' }, 'Sign in'),
  );
  const choice: { value: Scheme } = form.scheme;
  const showFields = (): void => {
    userField.hidden = choice.value !== 'Basic';
    secretName.textContent = SCHEMES[choice.value].secret;
    // A header holds only ASCII, and a password alone is encoded on its way there.
    secret.pattern = choice.value === 'Basic' ? '.*' : '[ -~]+';
  };
  choice.value = 'Bearer';
  showFields();
  form.addEventListener('change', showFields);
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    signIn(authorizationOf(choice.value, user.value, secret.value));
  });
  return form;
}

export function showSignIn(frame: Frame, refusal: string): void {
  const explanation = storedCredential()
    ? `Your credential was not accepted. ${refusal}`
    : 'These documents are protected. Your credential stays in this tab.';
  showMessage(frame, 'Sign in', explanation, signInForm());
  frame.main.querySelector<HTMLElement>('[type=password]')?.focus();
}
