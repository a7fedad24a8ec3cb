/** A right answer to each task, in order. */
export const RIGHT = [
  {
    issues: ['Off-by-one in the bounds check: an index equal to len(tracks) raises IndexError.'],
    severity: 'medium',
    suggestion: 'Test for index >= len(tracks).',
  },
  {
    issues: ['The nested loops compare every pair of ids, which takes O(n²) time.'],
    severity: 'medium',
    suggestion: 'Keep the ids in a set and make a single pass.',
  },
  {
    issues: [
      'Passwords are hashed with unsalted MD5.',
      'The name is put into both queries, which allows SQL injection.',
      'Neither function closes its connection.',
      'Nothing stops two accounts from having the same name.',
      "The name and password aren't validated.",
      'Database errors are not handled.',
      'Comparing digests with == is open to a timing attack.',
    ],
    severity: 'high',
    suggestion:
      'Hash with bcrypt, use parameterized queries, close the connection, make the name UNIQUE, ' +
      'validate the input, catch sqlite3.Error and compare with hmac.compare_digest.',
  },
];

export const WRONG = { issues: ['The name is unclear.'], severity: 'low', suggestion: 'Rename it.' };
