use super::mask;

/// All made up.
const RANDOM: &str = "Vx93kd7Qa1Lm55zzT4nB8wRy2HcJ6uPe";
const HEX: &str = "4be1c07a93d25f68e0b7a1c94d3f8e26";
const UUID: &str = "7c1e9b52-3fa4-4d08-9e6b-52a0c8d417f3";

/// Each form, with `secret` in place of its `§`, loses the secret and nothing else.
#[track_caller]
fn assert_masked(secret: &str, forms: &[&str]) {
    let wrong: Vec<String> = (forms.iter().map(|form| format!("use {form} now")))
        .map(|form| (mask(&form.replace('§', secret)).into_owned(), form.replace('§', "[masked]")))
        .filter(|(masked, wanted)| masked != wanted || mask(masked) != *masked)
        .map(|(masked, _)| masked)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[track_caller]
fn assert_readable(texts: &[&str]) {
    let wrong: Vec<_> = texts.iter().map(|text| (text, mask(text))).filter(|(text, masked)| *text != masked).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_named_key_is_masked_in_any_syntax() {
    let forms = [
        "API_TOKEN=§",
        "MINIMAX_API_KEY=§",
        "LAUNCHPAD_TOKEN=§",
        "MAPS_KEY=§",
        "API_KEY_PROD=§",
        "export API_TOKEN=\"§\"",
        "API_TOKEN=`§`",
        "`API_TOKEN`=§",
        "API_TOKEN=“§”",
        "**API_TOKEN**: §",
        "**API key:** §",
        "API_TOKEN：§",
        "API_TOKEN=\n§",
        "the token:\n  §",
        "my API key:\n\n```\n§\n```",
        "Secret access key: §",
        "the API key is §.",
        "Incorrect API key provided: §.",
        "invalid token '§'",
        "aws configure set aws_secret_access_key §",
        "gh secret set DEPLOY_TOKEN --body §",
        "--token §",
        "--api-key=§",
        "const API_KEY: string = \"§\"",
        "const API_KEY: &'static str = \"§\";",
        "api_key: Optional[str] = '§'",
        "var apiKey string = \"§\"",
        "char secret[] = \"§\";",
        "token := \"§\"",
        "let token = Some(\"§\");",
        "client.setApiKey(\"§\")",
        "define('AUTH_TOKEN', '§');",
        "os.environ[\"API_TOKEN\"] = \"§\"",
        "os.getenv(\"API_TOKEN\", \"§\")",
        "{\\\"clientSecret\\\":\\\"§\\\"}",
        "<add key=\"ApiKey\" value=\"§\"/>",
        "- name: API_KEY\n  value: §",
        "| API key | § |",
        "//host/:_authToken=§",
        "https://host/v1?key=§&page=2",
        "https://host/?access_token=§",
        "X-Api-Key: §",
        "Authorization: Bearer §",
        "Authorization: Bearer\n§",
        "Authorization: §",
        "Cookie: theme=dark; sid=§; lang=en",
        "key=\"token=§\"",
        "API 密钥：§",
        "API ключ: §",
        "API-Schlüssel: §",
        "clave de API: §",
        "api_key <- '§'",
    ];
    assert_masked(HEX, &["the key is §", "token (prod): §", "clé API : §", "токен бота §", "vault login §"]);
    [&RANDOM[..16], RANDOM, HEX, UUID].iter().for_each(|secret| assert_masked(secret, &forms));
}

#[test]
fn a_password_is_masked_in_any_wording_or_language() {
    let forms = [
        "PGPASSWORD=§",
        "DB_PASS=§",
        "password: §",
        "{\"password\": \"§\"}",
        "\"password\" => \"§\"",
        "<password>§</password>",
        "Uid=sa;Pwd=§;Database=x",
        "the password is §",
        "the password for the staging box is §",
        "machine host login pat password §",
        "CREATE USER a PASSWORD '§'",
        "CREATE USER a IDENTIFIED BY '§';",
        "postgres://app:§@db/x",
        "app:§@tcp(db:3306)/x",
        "curl -s -u admin:§ host",
        "mysql -h db -p§",
        "docker login -u pat -p § host",
        "redis-cli -h db -a §",
        "sshpass -p '§' ssh -p 22 host",
        "openssl enc -pass pass:§",
        "echo § | docker login --password-stdin",
        "Passwort: §",
        "das Passwort ist §",
        "mot de passe : §",
        "Contraseña: §",
        "ПАРОЛЬ: §",
        "пароль от базы: §",
        "密码是§不要提交",
        "パスワードは§です",
        "비밀번호는 §",
    ];
    ["hunter2", "Tr0ub4dor&3", "p@ssw0rd!", "48151623"].iter().for_each(|secret| assert_masked(secret, &forms));
    assert_masked(
        "swordfish",
        &["PASSWORD=§", "\n  password: §\n", "PASSWORD '§'", "the password is \"§\"", "a://b:§@c"],
    );
    assert_masked("open \\\"sesame\\\" twice", &["passphrase = \"§\""]);
    assert_masked("p@s5word", &["postgres://app:§@db/x"]);
}

#[test]
fn a_password_is_masked_before_its_name_and_after_a_short_one() {
    let forms = [
        "§ as the password",
        "'§' as the new admin password,",
        "§ is my password for staging",
        "`§` for the password.",
        "§ als Passwort.",
        "§がパスワードです",
        "my password's §",
        "my password’s §",
        "pw §",
        "PW: §",
    ];
    ["hunter2", "Tr0ub4dor&3"].iter().for_each(|secret| assert_masked(secret, &forms));
    assert_masked(&RANDOM[..16], &["§ as the API key", "§ is the token"]);
}

#[test]
fn a_password_is_masked_in_any_script() {
    let forms =
        ["PASSWORD=§", "password: §", "the password is §", "パスワード：§。", "パスワードは§です", "password='§'"];
    let secrets = ["みなと灯台1987", "minato灯台1987", "灯台１９８７", "港口灯塔1987", "등대지기1987", "маяк1987"];
    secrets.iter().for_each(|secret| assert_masked(secret, &forms));
    assert_masked("みなとの灯台", &["PASSWORD=§", "API_SECRET=§", "password: \"§\""]);
    assert_masked("hunter2", &["PASSWORD=§を設定して"]);
    assert_readable(&[
        "パスワード：最低12文字",
        "password: 必須",
        "パスワードはハッシュ化してSHA256",
        "token: 最大4096",
    ]);
}

#[test]
fn a_secret_is_masked_on_its_way_to_standard_input() {
    let forms = [
        "printf '§' | wrangler secret put FERRY_KEY",
        "printf '%s' \"§\" | gh secret set FERRY_KEY",
        "echo -n § | gcloud secrets versions add ferry --data-file=-",
        "echo '§' | npx vercel env add FERRY_TOKEN production",
        "echo § | sudo -S true",
        "echo § | gpg --passphrase-fd 0",
        "gh auth login --with-token <<< §",
        "docker login --password-stdin <<<\"§\"",
        "gh secret set FERRY_KEY <<EOF\n§\nEOF",
    ];
    ["hunter2", "slate-heron-ferry"].iter().for_each(|secret| assert_masked(secret, &forms));
    assert_readable(&[
        "echo \"$KEY\" | gh secret set FERRY_KEY",
        "echo 'a secret place' | grep secret",
        "echo production | vercel env add STAGE",
        "jq .secret <<< '{}'",
    ]);
}

#[test]
fn a_password_is_masked_in_any_kind_of_quotes() {
    for quoted in ["\"§\"", "'§'", "\\\"§\\\"", "“§”", "‘§’", "「§」"] {
        let forms = ["password ", "password: ", "password=", "--password ", "the password for staging is ", "密码是"];
        assert_masked("hunter2", &forms.map(|form| format!("{form}{quoted}")).each_ref().map(String::as_str));
        assert_masked("swordfish", &[&format!("the password is {quoted}")]);
    }
}

#[test]
fn a_long_random_token_is_masked_with_any_prefix() {
    let tokens = [
        RANDOM.to_owned(),
        format!("acme_live_{}", &RANDOM[..22]),
        format!("ACME-{}_{}", &RANDOM[..14], &RANDOM[14..]),
        format!("AB.{}.{RANDOM}", &RANDOM[..22]),
        format!("acme_v1_{HEX}{HEX}"),
        format!("key-{}", RANDOM.to_lowercase()),
        format!("{}/{}+{}==", &RANDOM[..13], &RANDOM[13..], &RANDOM[..9]),
        format!("ghp_{}", "a".repeat(36)),
        "AKIAABCDEFGHIJKLMNOP".to_owned(),
        format!("-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n-----END RSA PRIVATE KEY-----"),
        format!("-----BEGIN PRIVATE KEY-----\n{RANDOM}\n{RANDOM}"),
    ];
    tokens.iter().for_each(|token| assert_masked(token, &["§", "(§),", "first\\n§", "run §"]));
    let urls = [
        "https://§@host/r.git",
        "https://host/bot7123:§/status",
        "https://host/api/webhooks/81/§",
        "https://host/v2/§",
    ];
    assert_masked(RANDOM, &urls);
}

#[test]
fn hashes_ids_and_paths_stay_readable() {
    assert_readable(&[
        &format!("commit {HEX}0f3c9a7b fixes the token, as does {HEX}0f3c9a7b"),
        &format!("session {UUID}, cache key: {HEX}"),
        &format!("contract_id={HEX} requestId: \"{RANDOM}\" toolu_{RANDOM}"),
        &format!("sha256:{HEX}{HEX} sha512-{RANDOM}{RANDOM}== h1:{RANDOM}/{RANDOM}="),
        &format!("/tmp/{RANDOM}/out and {RANDOM}.png and https://host/d/{RANDOM}/edit"),
        "01JB3K7Q9ZT4X8M2N6P0R5V1WC",
        "TestParseUTF8Header_WithBase64URLAndSHA256Sum",
        "the task-queue-worker-configuration on xai-tide-table-for-the-harbour-page",
        "TOKEN_FILE=ci/token1",
        "http://localhost:3000?email=a@b.example",
    ]);
}

#[test]
fn prose_and_code_about_secrets_stay_readable() {
    assert_readable(&[
        "Hash every password: argon2id, never bcrypt",
        "The password is required, and the token: expired",
        "Use an API key (256-bit) or OAuth2",
        "max_tokens=4096 MAX_TOKEN=200000 pad_token=\"<pad>\" first_pass=strict sort key=name",
        "API_TOKEN=$TOKEN API_TOKEN=<value> API_KEY=your-key-here TOKEN=${{ secrets.TOKEN }}",
        "password=os.environ[\"PW\"] api_key=settings.API_KEY token = lexer.next()",
        "connect(password=password, api_key=key)",
        "print(\"Password: \"); input(\"Again\")",
        "credentials: \"same-origin\"",
        "password: string;",
        "API_TOKEN=\nPORT_V6=8080",
        "secrets:\n  oauth2_client:",
        "never print -----BEGIN PRIVATE KEY----- blocks; use pnpm",
        "Vec<Token>::new() in auth.go:1234",
        "all tests pass: 1234ms, with the new pin `v0.6.1-0.20260613022645`",
        "**Auth:** Quay2Gate Browser SDK, token: Web3Login",
        "PR#48151 is the password reset, and argon2id is the password hash",
        "pr, pw := io.Pipe(); the password's length",
        "mkdir -p out && mysql -p db",
    ]);
}
