/**
 * The words in which people ask, and after the colon those in which the headings of contracts, policies and manuals say
 * the same. The list is model-written.
 */
const ENTRIES = `
  end ends stop cancel quit expire: termination expiry expiration cancellation duration
  change changed changes edit alter: amendment modification variation alteration
  extend renew: renewal extension
  start begin begins starts: commencement
  sell sold buy bought acquired: sale transfer disposition assignment purchase
  sue sued lawsuit lawsuits court courts disagree: litigation dispute jurisdiction arbitration
  pay pays paid cost costs price owe: payment fees charges pricing expenses
  salary wage wages paid: compensation remuneration pay
  reimbursed repaid: expenses reimbursement refund
  fix fixes fixed broken: repair maintenance troubleshooting
  fail fails failed wrong problem: troubleshooting errors
  secret secrets private: confidentiality privacy
  responsible blame liable fault: liability indemnity indemnification responsibilities
  promise promises guarantee guaranteed: warranty warranties representations covenants
  own owns copyright patent patents: ownership intellectual
  break breaks violate violates: breach default violations
  tell notify inform: notice notification
  raise increase: review adjustment escalation
  allowed allow: permitted permissions restrictions prohibited
  qualify qualifies entitled: eligibility
  choose chooses elect elects appoints: election appointment voting
  fired sacked: dismissal termination
  quit resign: resignation
  ill sick: sickness illness absence
  holiday holidays vacation: leave holiday vacation
  complain: complaints grievance
  dog dogs cat cats: pets animals
  car cars: parking vehicles
  mean means: definitions glossary
  delete remove erase: deleting removing deletion removal
  make add: creating adding
  setup configure: configuration installation settings
  need needs needed: requirements prerequisites
  maximum: limits quotas limitations
  login password: authentication credentials
  faster slow speed: performance tuning optimization
  update: upgrading
  undo: reverting restoring rollback
  store stored keep kept: storage retention
`;

let byWord: Map<string, string[]> | undefined;

/** The words that an English heading may have in place of a normalised word of a question. */
export function headingWordsFor(word: string, language: string): readonly string[] {
  if (!byWord) {
    byWord = new Map();
    for (const line of ENTRIES.trim().split('\n')) {
      const [asked, written] = line.split(':').map((words) => words.trim().split(' '));
      for (const each of asked) byWord.set(each, [...(byWord.get(each) ?? []), ...written]);
    }
  }
  return (language === 'en' && byWord.get(word)) || [];
}
