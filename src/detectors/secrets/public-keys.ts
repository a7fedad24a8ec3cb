import type { Span } from './span.js';

/** Keys that their issuers make for browsers: Stripe, Mapbox, PostHog, Supabase, Datadog, reCAPTCHA and their like, and Ethereum's addresses. */
const PUBLIC_FORMAT =
  /^(?:pk_(?:live|test)_|pk\.eyJ|phc_|sb_publishable_|pub[\da-f]{32}$|6L[\w-]{6}AAAA|0x[\da-fA-F]{40}$)/;
/** Build tools copy a variable with such a name into the page. */
const PUBLIC_NAME =
  /(?:\b(?:(?:NEXT_|EXPO_|NUXT_)?PUBLIC|VITE|REACT_APP|VUE_APP|GATSBY)_|anon_?|site_?|publishable)\w*\W{1,8}$/i;
const PRIVATE_NAME = /(?:secret|password|private|service_?role)\w*\W{1,8}$/i;
/** Google's keys all have one format. These are the settings in which one only names a project. */
const GOOGLE_CLIENT =
  /firebase|authDomain|messagingSenderId|storageBucket|\d:(?:web|android|ios):|current_key|GCM_SENDER_ID|maps\.google|maps_?(?:api_?)?key|android\.geo\./i;
const GOOGLE_CLIENT_FILE = /firebase|google-?services?(?:-info)?\.(?:json|plist)$/i;
const REACH = 300;

/** Whether a key is meant to be shipped to every visitor, which makes it no finding. */
export function isPublicByDesign(text: string, { start, end, certainty }: Span, path = ''): boolean {
  const [value, before] = [text.slice(start, end), text.slice(Math.max(start - 80, 0), start)];
  if (value.startsWith('AIza')) {
    const around = text.slice(Math.max(start - REACH, 0), end + REACH);
    return PUBLIC_NAME.test(before) || GOOGLE_CLIENT_FILE.test(path) || GOOGLE_CLIENT.test(around);
  }
  if (certainty === 'known' || PRIVATE_NAME.test(before)) return false;
  return PUBLIC_FORMAT.test(value) || PUBLIC_NAME.test(before) || isAnonymous(value);
}

/** Supabase's key for browsers is a web token that says so itself. */
function isAnonymous(token: string): boolean {
  const [, claims = ''] = token.split('.');
  return Buffer.from(claims, 'base64url').includes('"role":"anon"');
}
