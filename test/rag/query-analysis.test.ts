import { describe, expect, it } from 'vitest';
import { buildPositionalIndex, PositionalIndex } from '../../src/index/positional-index.js';
import { QueryAnalyser } from '../../src/rag/query-analysis.js';
import { tokenise } from '../../src/text/tokens.js';

function analyserOf(text: string, language = 'en') {
  const positions = new PositionalIndex(buildPositionalIndex({ ...tokenise(text), language }));
  return new QueryAnalyser(text, positions, language);
}

const found = (text: string, query: string, language?: string) =>
  analyserOf(text, language)
    .analyse(query, { correct: false })
    .occurrences.map(({ span }) => text.slice(...span));

// biome-ignore format: a table
const MATCHES: [language: string, text: string, query: string, want: string[]][] = [
  ['en', '# Repairs\n\nThe owner must repair it, and has repaired it.', 'repair', ['Repairs', 'repair', 'repaired']],
  ['en', 'One policy, two policies, no police.', 'policies', ['policy', 'policies']],
  ['en', 'A child and the children.', 'child', ['child', 'children']],
  ['en', 'The colour and the color.', 'color', ['colour', 'color']],
  ['en', 'The employer pays the employee for employment.', 'employee', ['employee']],
  ['en', 'A general rule for generation.', 'general', ['general']],
  ['en', 'Use Node.js or node-js or NodeJS.', 'nodejs', ['Node.js', 'node-js', 'NodeJS']],
  ['en', 'A data.frame, two data frames. Data. Frame.', 'data.frame', ['data.frame', 'data frames']],
  ['en', 'Send an e-mail, or two emails.', 'email', ['e-mail', 'emails']],
  ['en', 'It is notable that he is not able.', 'notable', ['notable']],
  ['en', 'Set apart a part.', 'a part', ['a part']],
  ['en', 'Two data bases, with data based on a survey.', 'database', ['data bases']],
  ['en', 'First log in.', 'login', ['log in']],
  ['en', 'Open the login page.', 'log in', ['login']],
  ['en', 'Call parseHTTPHeaders or http_header.', 'http header', ['HTTPHeaders', 'http_header']],
  ['en', 'Set idle_timeout_ms.', 'idleTimeoutMs', ['idle_timeout_ms']],
  ['en', 'The import is important to the port.', 'port', ['port']],
  ['en', 'Pass --force in /etc/hosts.', 'force', ['force']],
  ['en', 'Pass --force in /etc/hosts.', 'hosts', ['hosts']],
  ['en', 'C, C++ and C#.', 'c', ['C']],
  ['en', 'C, C++ and C#.', 'c++', ['C++']],
  ['en', 'Fit 90-1182-07 or AB220.', '90118207', ['90-1182-07']],
  ['en', 'Fit 90118207 or AB220.', '90-1182-07', ['90118207']],
  ['en', 'Fit 90118207 or AB220.', 'ab-220', ['AB220']],
  ['en', 'Rooms 2 1 and 21 and 2.1 and 210.', '21', ['21']],
  ['en', 'Pay 1,250,000 or 1250000 or 1,250.', '1250000', ['1,250,000', '1250000']],
  ['en', 'Pay 1250 or 1.250.', '1,250', ['1250']],
  ['de', 'Zahle 1.250 oder 1,25.', '1250', ['1.250']],
  ['en', 'Lots 0042, 42 and 420.', '042', ['0042', '42']],
  ['en', 'See 7(c) and 7(d).', '7c', ['7(c']],
  ['de', 'Das Frühstück und Fruehstueck.', 'fruehstueck', ['Frühstück', 'Fruehstueck']],
  ['de', 'Das Frühstück und Fruehstueck.', 'Frühstück', ['Frühstück', 'Fruehstueck']],
  ['en', 'The poet has a pot.', 'poet', ['poet']],
  ['de', 'Der Mietvertrag, die Vertragsstrafe.', 'Vertrag', ['vertrag', 'Vertrags']],
  ['de', 'Die Kündigungsfrist gilt.', 'kuendigung', ['Kündigungs']],
  ['en', 'See § 7(c), and 7(d).', '§ 7(c)', ['§ 7(c)']],
  ['en', 'If a === b, or c == d.', '===', ['===']],
  ['en', 'Ask us, or the US embassy.', 'US', ['US']],
  ['en', 'We use it, and they used us.', 'use', ['use', 'used']],
  ['en', 'Two IDs and an ID.', 'id', ['IDs', 'ID']],
  ['en', 'Ask us about it.', 'US', ['us']],
  ['en', 'Ask us, or the US embassy.', 'us', ['us', 'US']],
  ['en', 'A right of way. TERMS OF USE.', 'RIGHT OF WAY', ['right of way']],
  ['en', 'Set client.maxRetries first.', 'retry', ['Retries']],
  ['nl', 'De huurovereenkomst eindigt.', 'overeenkomst', ['overeenkomst']],
  ['ko', '보증금은 돌려받고 보증금을 냅니다.', '보증금이', ['보증금은', '보증금을']],
  ['ko', '임대차계약서를 씁니다.', '계약서', ['계약서를']],
  ['ja', 'サーバとメールを使う。', 'めーる', ['メール']],
  ['ja', 'サーバとメールを使う。', 'サーバー', ['サーバ']],
  ['ja', '新しいサーバーを使う。', 'サーバー', ['サーバー']],
  ['en', 'Look in /usr/local/bin.', 'local', ['local']],
  ['en', "The tenant's key, and the tenant.", "tenant's", ["tenant's", 'tenant']],
  ['fr', 'Linus écrit Linux.', 'linux', ['Linux']],
  ['ar', 'يوقع العقد ويلتزم بالعقد.', 'عقد', ['العقد', 'بالعقد']],
  ['ar', 'هذه إجازة سنوية.', 'الاجازه', ['إجازة']],
  ['he', 'הדירה ריקה ואין בדירה איש.', 'דירה', ['הדירה', 'דירה']],
  ['he', 'יש חוזה חדש.', 'החוזה', ['חוזה']],
  ['en', 'A notice period, two notice periods.', '"notice period"', ['notice period']],
  ['en', 'A notice period, two notice periods.', 'notice period?', ['notice period', 'notice periods']],
];

describe('occurrences', () => {
  it.each(MATCHES)('in %s, "%s": %s', (language, text, query, want) => {
    expect(found(text, query, language)).toEqual(want);
  });
});

it('matches a pasted row of numbers, which can be joined in many ways', () => {
  for (const cell of ['0', '00000', '11 1111']) {
    const row = Array(30).fill(cell).join(' ');
    expect(found(`${row} ${row}`, row)).toEqual([row, row]);
  }
});

describe('correction', () => {
  const analyser = analyserOf(`Termination is used in July. The eigenvalues fill a histogram. A trial period ends with a
    periodic review, a periodic payment and a waiver. The lawyer reads the GDP report on PostgreSQL, in the formatter's format.`);

  it.each([
    ['termiantion', 'termination'],
    ['histogarm', 'histogram'],
    ['hsitogarm', 'histogram'],
    ['histogran of eig', 'histogram of eigenvalues'],
    ['eig', 'eigenvalues'],
    ['formater', 'formatter'],
    ['termiant', 'termination'],
    ['peri', 'periodic'],
    ['trial peri', 'trial period'],
    ['trail period', 'trial period'],
    ['postgrseql?', 'PostgreSQL?'],
    ['"trial period" reveiw', '"trial period" review'],
  ])('of "%s" is "%s"', (typed, corrected) => {
    expect(analyser.analyse(typed).corrected).toBe(corrected);
  });

  it.each([
    'sued',
    'jury waiver',
    'law',
    'trail',
    'GDPR',
    'ei',
    'eig?',
    'eig review',
    '"histogarm"',
    'terminate',
    'zzzqqq',
    'histograms',
  ])('leaves "%s" alone', (typed) => expect(analyser.analyse(typed).corrected).toBeUndefined());

  it('finds the corrected word', () => {
    expect(analyser.analyse('termiantion').occurrences).toEqual([{ span: [0, 11], isAsTyped: true }]);
    expect(analyser.analyse('termiantion', { correct: false }).occurrences).toEqual([]);
  });
});
