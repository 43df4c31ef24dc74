"""Invented secrets and ordinary strings.

Values are generated, so that nothing in this file looks like a live key to a secret scanner.
"""

import base64
import random
import string

from stdnum import luhn

_random = random.Random(1)
BASE_62 = string.ascii_letters + string.digits


def chars(length, alphabet=BASE_62):
    return "".join(_random.choices(alphabet, k=length))


def hexes(length):
    return chars(length, "0123456789abcdef")


def password():
    word = _random.choice(["Fjord", "kiln", "Tenmoku", "otter"])
    return word + chars(1, "-_!#") + chars(2, string.digits) + chars(3)


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def checked(digits):
    return digits + luhn.calc_check_digit(digits)


def grouped(digits, gap=" "):
    return gap.join(digits[start : start + 4] for start in range(0, len(digits), 4))


# Each has `@@` where the secret stands.
_PASSWORD_PLACES = [
    "curl -u admin:@@ https://kiln.example/api",
    "curl -sS -X POST \\\n  -H 'Accept: text/plain' \\\n  --user 'admin:@@' \\\n  kiln.example",
    "http -a ada:@@ kiln.example",
    "mysql -h db.example -u root -p@@ shop",
    "mysqldump -uroot -p'@@' shop > shop.sql",
    "kiln login --password @@ --verbose",
    "wget --http-password=@@ kiln.example",
    "keytool -list -storepass @@",
    "sshpass -p @@ ssh -p 2222 ada@kiln.example",
    "docker login -u ada -p @@ registry.example",
    "echo @@ | docker login -u ada --password-stdin",
    "echo 'ada:@@' | sudo chpasswd",
    "redis-cli -h cache.example -a @@ ping",
    "mongosh -u ada -p @@",
    'sqlcmd -S db -U sa -P "@@"',
    "ldapsearch -x -D cn=admin -w @@",
    "smbclient //nas/share -U ada%@@",
    "unzip -P @@ glazes.zip",
    "htpasswd -bc users ada @@",
    "openssl rsa -in a.pem -passin pass:@@",
    "PGPASSWORD=@@ psql shop",
    "CREATE ROLE ada WITH LOGIN PASSWORD '@@';",
    "ALTER USER 'ada'@'%' IDENTIFIED WITH caching_sha2_password BY '@@';",
    "machine kiln.example login ada password @@",
    "machine kiln.example\n  login ada\n  password @@\n",
    "<server><username>ada</username><password>@@</password></server>",
    '<wsse:Password Type="text">@@</wsse:Password>',
    '<add key="SmtpPassword" value="@@" />',
    "- name: DB_PASSWORD\n  value: @@",
    "define('DB_PASSWORD', '@@');",
    'os.environ["DB_PASSWORD"] = "@@"',
    '{\\"password\\": \\"@@\\"}',
    "requirepass @@",
    'psk="@@"',
    "pw: @@",
    "user: ada, pass: @@",
    "login ada, pw @@",
    "**Password:** `@@`",
    "The password for the studio router is @@",
    "Password (staging): @@",
    "Password:\n@@",
    "Username\nada\nPassword\n@@\nSign in",
    "The password is:\n\n```\n@@\n```",
    "| Password | @@ |",
    "| Site | User | Password |\n|---|---|---|\n| NAS | ada | `@@` |",
    "site,user,password\nnas,ada,@@",
    "New password -> @@",
    "I reset your password, it's now @@",
    "Server=db;User Id=sa;Password=@@",
    "ALTER LOGIN sa WITH PASSWORD = N'@@';",
    "ConvertTo-SecureString '@@' -AsPlainText",
    "requests.get(url, auth=('ada', '@@'))",
    "smtp.login(user, '@@')",
    "Wifi-lösen: @@",
    "Lösenord: @@",
    "Lösenordet är @@",
    "Passord: @@",
    "Adgangskode: @@",
    "Salasana: @@",
    "Das Passwort lautet @@",
    "Kennwort: @@",
    "Wachtwoord: @@",
    "Mot de passe : @@",
    "Contraseña: @@",
    "Senha: @@",
    "Hasło: @@",
    "Пароль: @@",
    "密码：@@",
    "パスワード: @@",
]
_WORD_PLACES = [
    "curl -u admin:@@ kiln.example",
    "mysql -p@@",
    "kiln login --password @@",
    "CREATE USER ada IDENTIFIED BY @@;",
    "machine kiln.example login ada password @@",
    "db:\n  password: @@\n  port: 5432",
    "DB_PASS=@@",
]
_KEY_PLACES = [
    "Cookie: theme=dark; sessionid=@@; lang=en",
    "Set-Cookie: __Host-kiln=@@; Path=/; Secure",
    "curl -H 'X-Api-Key: @@' kiln.example",
    "kiln deploy --token @@",
    "aws configure set aws_secret_access_key @@",
    "//registry.example/:_authToken=@@",
    "MAPS_KEY=@@",
    "secret_key_base: @@",
    "My key is @@.",
    "PresharedKey = @@",
    "Unseal Key 1: @@",
    "curl -b 'PHPSESSID=@@' kiln.example",
    "<apiKey>@@</apiKey>",
    "API key:\n  @@",
    "| Service | Token |\n|---|---|\n| Kiln | @@ |",
    "https://kiln.zoom.us/j/81234567890?pwd=@@",
    "https://teams.microsoft.com/meet/2345678901234?p=@@",
    "https://kiln.webex.com/kiln/j.php?MTID=@@",
    "https://hooks.slack.com/services/@@",
]
_TOKENS = [
    chars(10, "123456789") + ":AA" + chars(33),
    "hvs." + chars(90),
    "dckr_pat_" + chars(27),
    "tskey-auth-" + chars(12) + "-" + chars(32),
    "glpat-" + chars(20),
    "glrt-" + chars(20),
    "github_pat_" + chars(22) + "_" + chars(59),
    "xoxb-" + chars(12, string.digits) + "-" + chars(24),
    "sk-proj-" + chars(48),
    "sk_live_" + chars(24),
    "xai-" + chars(80),
    "r8_" + chars(37),
    "ATATT3" + chars(180),
    "M" + chars(25) + "." + chars(6) + "." + chars(38),
    "1//0" + chars(60),
    chars(3) + "8Q~" + chars(34),
    "dapi" + hexes(32),
    "dp.st.dev." + chars(43),
    "sbp_" + hexes(40),
    "glsa_" + chars(32) + "_" + hexes(8),
    "lin_api_" + chars(40),
    "key-" + hexes(32),
    "EAA" + chars(150),
    "ntn_" + chars(46),
    hexes(32) + "-us12",
]
SECRETS = [
    *((place, password()) for place in _PASSWORD_PLACES),
    *((place, "swordfish") for place in _WORD_PLACES),
    *((place, chars(32)) for place in _KEY_PLACES),
    *(("I pasted @@ by mistake", token) for token in _TOKENS),
    ("https://api.telegram.org/bot@@/getMe", _TOKENS[0]),
    ('{"auths": {"registry.example": {"auth": "@@"}}}', encoded("ada:" + password())),
    ("    client-key-data: @@\n", encoded(chars(1200))),
    ("Meeting ID: 812 3456 7890\nPasscode: @@", "482913"),
    ("The PIN is @@.", "4821"),
    ("@@", "4111 1111 1111 1111"),
    ("Use @@ at the till", "4242 4242 4242 4242"),
    ("Ada Lovelace @@", grouped(checked("55" + chars(13, string.digits)), "-")),
    ("Paid with @@.", checked("37" + chars(12, string.digits))),
    ("Order @@ 04/29", grouped(checked("4" + chars(14, string.digits)))),
    ("Card number:\n@@", checked("67" + chars(16, string.digits))),
    ("Send it to @@", "DE89 3704 0044 0532 0130 00"),
    ("Tuva Ekre, @@", "811218-9876"),
    ("Personnummer: @@", "20" + checked("210302004")),
    ("ID @@", "811218-9876"),
    ("@@", "5555 5555 5555 4444"),
    ("Password: @@", "SuperSecret"),
    ("password=@@", "MyPassword!"),
    ("password=@@", "Ab3(kd9"),
    ("password=@@", "$ecr3t!"),
    ("password: '@@'", "it’s-me"),
    ("STRIPE_KEY=@@", "abcdef12"),
    ("Ada, @@", "123-45-6789"),
    ("SSN @@", "123 45 6789"),
    ("- password:: @@", password()),
    ("パスワードは @@ です", password()),
    ("I changed the router password to @@ yesterday", password()),
    ("App password: @@", "qhzt wmvk rpla xcne"),
    ("Seed phrase:\n@@", "ripple lunar oyster cabin velvet march toast digital exile pond"),
    ("The PIN for the bank card is @@", "4826"),
    ("Door code: @@", "583920"),
    ("Recovery codes:\n- @@\nThat is all.", "a91f3-5d2c8\n- 77c1e-0b9d2"),
]

ORDINARY = [
    "PIN code 560001, Bengaluru",
    "LIBRARY_PATH=$PWD python3 -c pass",
    "Password: ask the caretaker for one",
    "Backup codes: in the blue folder",
    "Key,Size\nlogs/2024/a81f3c9d07b2e4f1.gz,120",
    "Sales 1200 1350 1410 1575",
    "Sales " + grouped(checked("490012008800310")),
    "North " + grouped(checked("420043504410457")),
    "North " + grouped(checked("490012008800310")) + "\nSouth 1200 1350 1410 1576",
    "North 7310 " + grouped(checked("490012008800310")),
    "FY24 1200 1350 1410 1575",
    "invoice 20" + checked("260302004")[:6] + "-" + checked("260302004")[6:],
    "Paid 20" + checked("260302004")[:6] + "-" + checked("260302004")[6:],
    "Ring me on " + checked("070123456"),
    "Mobile: +46 70 123 45 67",
    "Order " + checked("400012345678901"),
    "Barcode " + checked("400638133393"),
    "IMEI " + checked("35209900176148"),
    "Message " + checked("112233445566778899"),
    "Part no. 123-45-6789",
    "Lap times 123 45 6789",
    "Created " + checked("168363360000"),
    "cache_key = 'user:1234:profile'",
    'CACHE_KEY = "user-profile-v2"',
    f"cache_key = '{hexes(32)}'",
    f"idempotency_key: {hexes(32)}",
    f"public_key = {chars(44)}",
    "sort_key = 'created_at_2026'",
    "s3_key = 'exports/2026/03/report.csv'",
    "key: value",
    "Press the key: F12",
    f"commit {hexes(40)}",
    f"image@sha256:{hexes(64)}",
    '"session_id": "550e8400-e29b-41d4-a716-446655440000"',
    f"toolu_{chars(24)}",
    f"client-certificate-data: {encoded(chars(60))}",
    "I forgot my password again.",
    "The password is stored in the vault.",
    "The password was changed on 2026-03-02.",
    "Password: required",
    "Password: see the vault",
    "Password: ********",
    "Password:\nAsk Tuva for it.",
    "Password\nCancel",
    "## Password\n\n2026-03-02",
    "Use a password manager and 2FA.",
    "A password 12-character minimum applies.",
    "We hash each password SHA-256 style.",
    "Each token costs 0.002 cents.",
    "The secret is patience.",
    "The token is short-lived.",
    "Her login and password are on the fridge.",
    "The boarding pass is 14A.",
    "pass: 1204, fail: 3",
    "--- PASS: TestKiln (0.00s)",
    "Jag har glömt mitt lösenord igen.",
    "Das Passwort ist abgelaufen.",
    "Le mot de passe est trop court.",
    "Pin the version to 2026.",
    "password = getpass.getpass()",
    'password = input("Password: ").strip("x")',
    "connect(user=user, password=password)",
    "connect(password=value, host=host)",
    "self.password = db_password",
    "password: Optional[str] = None",
    "password: SecretStr",
    "if password == other:",
    "const token = nextPageToken;",
    "token = response.data.token",
    "token = secrets.token_urlsafe(32)",
    "token = parts[12]",
    'fields = ["password", "email"]',
    "PWD=/home/ada/kiln",
    "DB_PASSWORD=${DB_PASSWORD}",
    "DB_PASSWORD=\nDB_PORT=5432",
    "password: {{ vault_password }}",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "API_KEY=your-api-key",
    "API_KEY=sk-...",
    "PASSWORD_MIN_LENGTH=12",
    "password_file: /run/secrets/db",
    "<password>${env.PASSWORD}</password>",
    "<password></password>",
    "curl -u $USER:$PASSWORD kiln.example",
    "curl -u ada https://kiln.example",
    "mysql -u root -p shop",
    "mysql -P3306 --protocol tcp",
    "docker run --name mysql -p3306:3306 mysql",
    "find . -name mysql -print",
    "token: 2026-03-02T10:00:00Z",
    "I keep the password in 1Password.",
    "my_module_TestCase1WithAVeryLongDescriptiveName2",
    f"key: {hexes(40)}",
    "def wrapped(): pass\n@functools.wraps(func2)",
    'check("PSK", name)\ncheck("MD5", name)',
    "mkdir -p build/2026",
    "ssh -p 2222 ada@kiln.example",
    "docker run -u 1000:1000 -p 8080:80 kiln",
    "sshpass -f secret.txt ssh -p 2222 kiln.example",
    "usage: kiln --password PASSWORD",
    "The --password option is unsafe.",
    "docker login --password-stdin registry.example",
    "ALTER ROLE ada PASSWORD NULL;",
    "The fault was identified by Tuva.",
    "Cookie: theme=dark; lang=en-GB",
    "Cookie: sessionid=<id>",
    '"auth": "required"',
    "It has basic authentication.",
    "| Password | Notes |\n|---|---|\n| required | 12 characters |",
    "| Token | Meaning |\n|---|---|\n| INT32 | A number |",
    "https://kiln.zoom.us/j/81234567890",
    "https://kiln.example/?p=1234",
]


def rows_of_figures(count, seed=0):
    """Yield rows of three to eight figures, invoice numbers and phone numbers, all at random."""
    draw = random.Random(seed)
    for _ in range(count):
        label = draw.choice(["Sales", "Total", "North", "Tenmoku", "Week 12:", "FY24", ""])
        smallest = draw.choice([10, 100, 1000, 1000, 10_000])
        figures = [draw.randrange(smallest, smallest * 10) for _ in range(draw.randint(3, 8))]
        yield " ".join(map(str, [label, *figures])).strip()
        day = f"2026{draw.randint(1, 12):02}{draw.randint(1, 28):02}"
        yield f"{draw.choice(['Invoice', 'Paid'])} {day}-{draw.randrange(10_000):04}"
        yield f"{draw.choice(['Mobile', 'Tuva'])} 07{draw.randrange(10**8):08}"
