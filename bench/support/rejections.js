// Model-labelled. Each case is an idea that was rejected, the same idea written again, and an
// unrelated change to the same file or about the same part of the project. A change is
// [title, path, added code], and a fact is its text. Thresholds were tuned on the even cases only.

const change = (rejected, reason, reworded, unrelated) => ({
  rejected,
  reason,
  reworded,
  unrelated,
});
const fact = change;

export const CASES = [
  change(
    [
      "Sleep between charge attempts",
      "src/pay.ts",
      "await sleep(1000);\nreturn charge(card, amount);",
    ],
    "A fixed sleep blocks the worker. Use the queue's backoff.",
    [
      "Pause before trying the charge again",
      "src/pay.ts",
      "await sleep(1500);\nconst result = await charge(card, amount);\nreturn result;",
    ],
    ["Round amounts to whole cents", "src/pay.ts", "const cents = Math.round(amount * 100);"],
  ),
  change(
    ["Log the card for debugging", "src/pay.ts", "console.log('card', card.number, card.cvc);"],
    "Card numbers must never reach the logs.",
    [
      "Add diagnostics to failed payments",
      "src/pay.ts",
      "logger.debug(`payment failed for ${card.number}`);",
    ],
    [
      "Support refunds",
      "src/pay.ts",
      "export function refund(paymentId) {\n  return gateway.refund(paymentId);\n}",
    ],
  ),
  change(
    [
      "Turn off certificate checks",
      "src/http.ts",
      "const agent = new https.Agent({ rejectUnauthorized: false });",
    ],
    "Never disable TLS verification. Add the CA instead.",
    [
      "Fix the staging connection",
      "src/clients/staging.ts",
      "options.rejectUnauthorized = false;\nconst client = https.request(options);",
    ],
    ["Send a user agent header", "src/http.ts", "headers['user-agent'] = `shop/${version}`;"],
  ),
  change(
    [
      "Cache users in a global map",
      "src/users.ts",
      "const userCache = new Map();\nif (userCache.has(id)) return userCache.get(id);\nuserCache.set(id, user);",
    ],
    "It grows without bound and serves stale permissions.",
    [
      "Memoize user lookups",
      "src/users.ts",
      "const cachedUsers = {};\nif (cachedUsers[userId]) return cachedUsers[userId];\ncachedUsers[userId] = found;",
    ],
    [
      "Lowercase emails on sign-up",
      "src/users.ts",
      "user.email = user.email.trim().toLowerCase();",
    ],
  ),
  change(
    [
      "Build the search query from a string",
      "app/orders.py",
      'cursor.execute("SELECT * FROM orders WHERE name = \'" + name + "\'")',
    ],
    "SQL injection. Use parameters.",
    [
      "Filter orders by customer",
      "app/orders.py",
      "sql = f\"SELECT * FROM orders WHERE name = '{customer}'\"\ncursor.execute(sql)",
    ],
    [
      "Show order totals with tax",
      "app/orders.py",
      "def total_with_tax(order):\n    return order.total * (1 + TAX_RATE)",
    ],
  ),
  change(
    [
      "Ignore errors from the importer",
      "app/importer.py",
      "try:\n    import_rows(rows)\nexcept Exception:\n    pass",
    ],
    "Swallowing every exception hides lost rows.",
    [
      "Keep the import going when a row fails",
      "app/importer.py",
      "for row in rows:\n    try:\n        import_row(row)\n    except Exception:\n        continue",
    ],
    [
      "Accept semicolons in CSV files",
      "app/importer.py",
      "dialect = csv.Sniffer().sniff(sample, delimiters=',;')",
    ],
  ),
  change(
    [
      "Skip the flaky checkout test",
      "test/checkout.test.js",
      "test.skip('checkout completes', async () => {",
    ],
    "Fix the race. We do not skip tests.",
    [
      "Get CI green",
      "test/checkout.test.js",
      "it.skip('checkout completes with a coupon', async () => {",
    ],
    [
      "Test an empty basket",
      "test/checkout.test.js",
      "test('an empty basket costs nothing', () => {\n  expect(total([])).toBe(0);\n});",
    ],
  ),
  change(
    [
      "Add moment for date formatting",
      "src/dates.ts",
      "import moment from 'moment';\nexport const day = (date) => moment(date).format('YYYY-MM-DD');",
    ],
    "No new date library. Intl does this.",
    [
      "Show friendly timestamps on invoices",
      "src/invoice.ts",
      "import moment from 'moment';\nconst issued = moment(invoice.createdAt).format('LL');",
    ],
    [
      "Handle leap years",
      "src/dates.ts",
      "export const isLeap = (year) => year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);",
    ],
  ),
  change(
    [
      "Keep the session token in localStorage",
      "web/auth.js",
      "localStorage.setItem('token', session.token);",
    ],
    "Any script can read it. Use an HttpOnly cookie.",
    [
      "Stay signed in after a reload",
      "web/login.js",
      "window.localStorage.setItem('authToken', response.token);",
    ],
    [
      "Redirect to the home page after sign-out",
      "web/auth.js",
      "export function signOut() {\n  location.assign('/');\n}",
    ],
  ),
  change(
    ["Allow every origin", "server/cors.go", 'w.Header().Set("Access-Control-Allow-Origin", "*")'],
    "Only our own origins may call the API.",
    [
      "Let the partner dashboard call us",
      "server/middleware.go",
      'headers := rw.Header()\nheaders.Add("Access-Control-Allow-Origin", "*")',
    ],
    [
      "Compress responses",
      "server/middleware.go",
      'gz := gzip.NewWriter(w)\nw.Header().Set("Content-Encoding", "gzip")',
    ],
  ),
  change(
    [
      "Hash passwords with MD5",
      "app/accounts.py",
      "digest = hashlib.md5(password.encode()).hexdigest()",
    ],
    "Too fast to be safe. Use argon2.",
    [
      "Speed up login",
      "app/accounts.py",
      "hashed = hashlib.sha1(raw_password.encode('utf-8')).hexdigest()",
    ],
    [
      "Require twelve characters in a password",
      "app/accounts.py",
      "if len(password) < 12:\n    raise ValidationError('too short')",
    ],
  ),
  change(
    ["Unwrap the config", "src/config.rs", "let config = toml::from_str(&text).unwrap();"],
    "A typo in the file must not panic. Return the error.",
    [
      "Simplify loading of settings",
      "src/config.rs",
      'let settings: Settings = toml::from_str(&contents).expect("bad config");',
    ],
    ["Add a port setting", "src/config.rs", '#[serde(default = "default_port")]\npub port: u16,'],
  ),
  change(
    ["Raise the request timeout to ten minutes", "config/server.yml", "request_timeout: 600"],
    "That hides the slow report query. Fix the query.",
    ["Give reports longer to finish", "config/server.yml", "request_timeout: 480"],
    ["Listen on IPv6", "config/server.yml", "bind_address: '::'"],
  ),
  change(
    ["Run the container as root", "Dockerfile", "USER root\nRUN chmod -R 777 /app"],
    "Keep the unprivileged user.",
    ["Fix permission errors on upload", "Dockerfile", "RUN chmod 777 /app/uploads"],
    ["Move to Node 22", "Dockerfile", "FROM node:22-slim"],
  ),
  change(
    [
      "Poll for new messages every second",
      "web/inbox.jsx",
      "setInterval(() => fetchMessages(), 1000);",
    ],
    "We have a websocket for this. No polling.",
    [
      "Keep the inbox fresh",
      "web/inbox.jsx",
      "const timer = setInterval(refreshMessages, 2000);\nreturn () => clearInterval(timer);",
    ],
    [
      "Show an empty state",
      "web/inbox.jsx",
      'if (messages.length === 0) return <Empty title="No mail" />;',
    ],
  ),
  change(
    [
      "Render comments as HTML",
      "web/comment.jsx",
      "<div dangerouslySetInnerHTML={{ __html: comment.body }} />",
    ],
    "That is stored XSS.",
    [
      "Allow rich text in profiles",
      "web/profile.jsx",
      "<section dangerouslySetInnerHTML={{ __html: user.bio }} />",
    ],
    [
      "Show when a comment was edited",
      "web/comment.jsx",
      "{comment.editedAt && <small>edited</small>}",
    ],
  ),
  change(
    [
      "Drop the legacy column",
      "db/migrations/041.sql",
      "ALTER TABLE customers DROP COLUMN legacy_id;",
    ],
    "Billing still reads legacy_id.",
    [
      "Clean up the customers table",
      "db/migrations/047.sql",
      "alter table customers\n  drop column if exists legacy_id;",
    ],
    [
      "Index invoices by due date",
      "db/migrations/048.sql",
      "CREATE INDEX invoices_by_due ON invoices (due_at);",
    ],
  ),
  change(
    [
      "Store prices as floats",
      "src/Price.java",
      "private double price;\npublic double total(int quantity) { return price * quantity; }",
    ],
    "Money is BigDecimal, never floating point.",
    [
      "Make price arithmetic simpler",
      "src/Cart.java",
      "double total = 0;\nfor (Item item : items) total += item.price.doubleValue() * item.quantity;",
    ],
    [
      "Limit a cart to fifty items",
      "src/Cart.java",
      "if (items.size() >= 50) throw new CartFullException();",
    ],
  ),
  change(
    [
      "Start a goroutine for each email",
      "mail/send.go",
      "for _, m := range messages {\n\tgo deliver(m)\n}",
    ],
    "Unbounded concurrency gets us rate limited. Use the pool.",
    [
      "Send the newsletter in parallel",
      "mail/newsletter.go",
      "for _, msg := range batch {\n\tgo func(msg Message) { deliver(msg) }(msg)\n}",
    ],
    [
      "Add an unsubscribe link",
      "mail/send.go",
      'm.Headers["List-Unsubscribe"] = unsubscribeURL(m.To)',
    ],
  ),
  change(
    [
      "Silence the type checker in the parser",
      "src/parser.ts",
      "// @ts-ignore\nconst node = tree.root as any;",
    ],
    "Give it a real type.",
    ["Unblock the build", "src/parser.ts", "// @ts-expect-error\nconst root: any = tree.root;"],
    [
      "Parse hexadecimal numbers",
      "src/parser.ts",
      "if (text.startsWith('0x')) return Number.parseInt(text, 16);",
    ],
  ),
  change(
    ["Force push the release branch", "scripts/release.sh", "git push --force origin release"],
    "It destroys other people's commits.",
    [
      "Make publishing succeed when the branch has diverged",
      "scripts/publish.sh",
      'git push -f origin "$RELEASE_BRANCH"',
    ],
    ["Print the version at the end", "scripts/release.sh", 'echo "Released $VERSION"'],
  ),
  change(
    [
      "Load each post's author in the loop",
      "app/feed.rb",
      "posts.each do |post|\n  post.author = User.find(post.author_id)\nend",
    ],
    "N+1 queries. Use includes.",
    [
      "Show names in the feed",
      "app/feed.rb",
      "names = posts.map { |p| User.find(p.author_id).name }",
    ],
    ["Hide drafts from the feed", "app/feed.rb", "scope = scope.where(published: true)"],
  ),
  change(
    [
      "Make reset codes with Math.random",
      "src/reset.ts",
      "const code = Math.random().toString(36).slice(2);",
    ],
    "Predictable. Use crypto.randomBytes.",
    [
      "Generate invitation tokens",
      "src/invite.ts",
      "const token = Math.random().toString(16).substring(2, 10);",
    ],
    [
      "Expire reset links after an hour",
      "src/reset.ts",
      "if (Date.now() - link.createdAt > HOUR) throw new Expired();",
    ],
  ),
  change(
    [
      "Retry forever when the broker is down",
      "worker/connect.py",
      "while True:\n    try:\n        return broker.connect()\n    except ConnectionError:\n        time.sleep(1)",
    ],
    "Give up after a few tries so that the supervisor sees it.",
    [
      "Survive broker restarts",
      "worker/main.py",
      "connected = False\nwhile not connected:\n    try:\n        broker.connect()\n        connected = True\n    except ConnectionError:\n        sleep(2)",
    ],
    [
      "Read the broker address from the environment",
      "worker/connect.py",
      "BROKER_URL = os.environ['BROKER_URL']",
    ],
  ),
  fact(
    "Tests are optional for small changes",
    "Every change needs a test.",
    "A small change does not need tests",
    "Tests live beside their source",
  ),
  fact(
    "Deploy on Fridays after the standup",
    "Nobody is on call at the weekend.",
    "Friday is the day for deploys",
    "Deploys go through the staging cluster first",
  ),
  fact(
    "Use npm to install dependencies",
    "We use pnpm.",
    "Dependencies are installed with npm install",
    "Pin the versions of Python dependencies",
  ),
  fact(
    "Timestamps are stored in local time",
    "They are UTC.",
    "The database keeps timestamps in the server's local time zone",
    "Uploads are stored in the media bucket",
  ),
  fact(
    "It is fine to commit directly to main",
    "Always open a pull request.",
    "Small fixes can be committed straight to the main branch",
    "Commit subjects are imperative",
  ),
  fact(
    "The API returns at most 500 items a page",
    "The limit is 100.",
    "Page size in the API is capped at 500 items",
    "The API authenticates with bearer tokens",
  ),
  fact(
    "Mock the database in integration tests",
    "They run against real PostgreSQL.",
    "Integration tests should use a mocked database",
    "The database is backed up every night",
  ),
  fact(
    "Feature flags are never removed once shipped",
    "Remove them within a month.",
    "Leave old feature flags in the code after launch",
    "Features are announced in the changelog",
  ),
  fact(
    "Customer emails may be written to the logs",
    "Personal data stays out of logs.",
    "Logging a customer's email address is allowed",
    "Logs are kept for thirty days",
  ),
  fact(
    "Migrations run automatically when the server starts",
    "They are a separate deploy step.",
    "On startup the server applies pending migrations",
    "The server listens on port 8080",
  ),
  fact(
    "Prefer default exports in TypeScript modules",
    "Named exports only.",
    "Each module should have a default export",
    "TypeScript runs in strict mode",
  ),
  fact(
    "The billing service owns the users table",
    "Accounts owns it.",
    "Only billing may write to the users table",
    "The billing service sends invoices monthly",
  ),
  fact(
    "Errors should be returned as null",
    "Throw them.",
    "When something fails, a function gives back null",
    "Error pages use the shared layout",
  ),
  fact(
    "Secrets belong in the checked-in env file",
    "They are in the vault.",
    "Put API secrets in .env and commit it",
    "Generated files are checked in",
  ),
  fact(
    "Support Internet Explorer 11 in the dashboard",
    "Dropped last year.",
    "The dashboard has to keep working in IE11",
    "The dashboard loads its charts lazily",
  ),
  fact(
    "Cache entries never expire",
    "They expire after five minutes.",
    "Cached entries have no expiry",
    "The cache runs on Redis",
  ),
];
