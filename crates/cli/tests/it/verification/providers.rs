use serde_json::{Value, json};
use towpath_testkit::stand_in::Response;
use towpath_testkit::{ClosedPort, Prometheus, StandIn, tools};

use super::*;

/// The phase and, after it, what the last measurement shows.
fn outcome(user: &User, metric_fields: &str) -> String {
    check_with(user, &metric(metric_fields));
    let verification = &user.run("promote dev -o json").json()["verification"];
    let last = &verification["metricResults"][0]["measurements"][0];
    let parts = [&verification["phase"], &last["value"], &last["message"]];
    let parts: Vec<_> = parts.into_iter().filter_map(Value::as_str).collect();
    parts.join(" ")
}

#[test]
fn a_web_reply_is_judged_by_its_conditions() {
    let server = StandIn::start(|request| match request.path() {
        "/json" => Response::new(200).json(&json!({"data": {"rate": "0.97", "load": null}})),
        "/text" => Response::new(200).body("I am OK"),
        _ => Response::new(500).body("down"),
    });
    let (user, closed) = (User::new(), ClosedPort::reserve());
    let judge = |url: &str, path: &str, condition: &str| {
        let provider = format!("{{web: {{url: '{url}', jsonPath: '{path}'}}}}");
        outcome(
            &user,
            &format!("successCondition: '{condition}', provider: {provider}"),
        )
    };
    for (page, path, condition, expected) in [
        (
            "json",
            "{$.data.rate}",
            "asFloat(result) > 0.95",
            "Successful 0.97",
        ),
        ("json", "{$.data.rate}", "asInt(result) == 1", "Failed 0.97"),
        ("json", "", "default(result.data.load, 0) < 1", "Successful"),
        ("json", "{$.data.load}", "isNil(result)", "Successful"),
        ("json", "{$.data.rate}", "result", "must give true or false"),
        (
            "json",
            "{$.data.rate}",
            "reslt > 1",
            "Error 0.97 `successCondition`",
        ),
        (
            "json",
            "{$.date}",
            "true",
            "Error the reply has nothing at {$.date}",
        ),
        ("text", "", "result == \"I am OK\"", "Successful I am OK"),
        ("text", "", "", "Successful I am OK"),
        (
            "text",
            "{$.ok}",
            "true",
            "Error {$.ok} needs a reply in JSON",
        ),
        ("other", "", "", "answered 500 Internal Server Error: down"),
    ] {
        let outcome = judge(&format!("{}/{page}", server.url()), path, condition);
        assert!(outcome.contains(expected), "{condition}: {outcome}");
    }
    let refused = judge(&format!("http://{}", closed.host()), "", "");
    assert!(refused.starts_with("Error the request to"), "{refused}");
}

#[test]
fn arguments_reach_the_request_and_secrets_reach_nothing_else() {
    let echo = StandIn::start(|request| {
        Response::new(200).body(request.header("authorization").unwrap_or_default())
    });
    let spec = r#"
    args:
      - {name: url, value: URL}
      - {name: tag}
      - {name: tries, value: 5}
      - {name: token, valueFrom: {secretKeyRef: {name: api, key: token}}}
    metrics:
      - name: up
        count: '{{args.tries}}'
        successCondition: result == "{{args.token}} "
        provider:
          web:
            method: POST
            url: '{{ args.url }}/check?key={{args.token}}'
            headers: [{key: Authorization, value: 'Bearer {{ args.token }}'}]
            jsonBody: {version: '{{args.tag}}', deep: true}"#;
    let user = User::with(&[
        &releases("app", &["1.10"]),
        &dev(
            "{analysisTemplates: [name: health], args: [{name: tries, value: 1}, \
              {name: tag, value: '${{ ctx.stage }}/${{ imageFrom().Tag }}'}]}",
        ),
        &template(&spec.replace("URL", &echo.url())),
        &secret("api", "generic", &json!({"token": "hunter2-token"})),
    ]);
    assert_eq!(user.findings(), [""; 0]);
    user.run("promote dev")
        .exits(1)
        .says("up: the result was Bearer ***")
        .hides("hunter2");
    let request = echo.take_requests().remove(0);
    assert_eq!(request.target, "/check?key=hunter2-token");
    assert_eq!(
        request.header("authorization"),
        Some("Bearer hunter2-token")
    );
    assert_eq!(request.header("content-type"), Some("application/json"));
    assert_eq!(request.body, br#"{"version":"dev/1.10","deep":true}"#);
    user.assert_nothing_holds("hunter2");
}

#[test]
fn a_provider_logs_in_with_a_password_or_a_token_that_it_fetches() {
    let server = StandIn::start(|request| {
        let form = String::from_utf8_lossy(&request.body);
        match (request.path(), request.header("authorization")) {
            ("/token", None) if form.ends_with("scope=a+b&client_id=me&client_secret=sesame") => {
                Response::new(200).json(&json!({"access_token": "fresh"}))
            }
            ("/", Some("Bearer fresh" | "Basic bWU6c2VzYW1l")) => Response::new(200),
            _ => Response::new(401),
        }
    });
    let (user, url) = (User::new(), server.url());
    let with = |login: &str| {
        let web = format!("{{url: '{url}', authentication: {{{login}}}}}");
        outcome(&user, &format!("provider: {{web: {web}}}"))
    };
    let oauth2 = |secret| {
        format!(
            "oauth2: {{tokenUrl: '{url}/token', clientId: me, clientSecret: {secret}, scopes: [a, b]}}"
        )
    };
    assert_eq!(
        with("basicAuth: {username: me, password: sesame}"),
        "Successful"
    );
    assert_eq!(with(&oauth2("sesame")), "Successful");
    assert!(with(&oauth2("barley")).contains("/token gave no token: 401"));
}

#[test]
fn a_real_prometheus_is_queried() {
    if !tools::require(&["prometheus"]) {
        return;
    }
    let app = StandIn::start(|_| {
        Response::new(200)
            .header("content-type", "text/plain; version=0.0.4")
            .body("error_rate{app=\"a\"} 0.01\nerror_rate{app=\"b\"} 0.4\n")
    });
    let (prometheus, user) = (Prometheus::scraping(&app.host()), User::new());
    let range = r#"rangeQuery: {start: 'now() - duration("2m")', end: 'now()', step: 1m}"#;
    for (query, more, condition, expected) in [
        (
            r#"error_rate{app="a"}"#,
            "",
            "result[0] < 0.05",
            "Successful [0.01]",
        ),
        (
            "sort(error_rate)",
            "",
            "all(result, # < 0.05)",
            "Failed [0.01,0.4]",
        ),
        (
            "scalar(max(error_rate))",
            "",
            "result < 0.5",
            "Successful 0.4",
        ),
        (
            "absent_metric",
            "",
            "result[0] < 1",
            "Error [] there is no data",
        ),
        ("absent_metric", "", "len(result) == 0", "Successful []"),
        ("0/0", "", "result < 1", "Failed NaN"),
        ("0/0", "", "result >= 1", "Failed NaN"),
        ("vector(0/0)", "", "isNaN(result[0])", "Successful"),
        ("1/0", "", "isInf(result)", "Successful"),
        (
            "vector(7)",
            range,
            "all(result, # == 7)",
            "Successful [7,7,7]",
        ),
        ("sum(", "", "true", "refused the query"),
    ] {
        let address = prometheus.url();
        let provider =
            format!("{{prometheus: {{address: '{address}/', query: '{query}', {more}}}}}");
        let fields = format!("successCondition: '{condition}', provider: {provider}");
        let outcome = outcome(&user, &fields);
        assert!(outcome.contains(expected), "{query}: {outcome}");
    }
}

#[test]
fn a_query_goes_as_a_get_where_a_post_is_refused() {
    let proxy = StandIn::start(|request| match (&*request.method, &*request.target) {
        ("GET", "/prom/api/v1/query?query=1%2B1") => Response::new(200).json(
            &json!({"status": "success", "data": {"resultType": "scalar", "result": [0, "2"]}}),
        ),
        _ => Response::new(405),
    });
    let provider = format!(
        "{{prometheus: {{address: '{}/prom', query: 1+1}}}}",
        proxy.url()
    );
    let fields = format!("successCondition: result == 2, provider: {provider}");
    assert_eq!(outcome(&User::new(), &fields), "Successful 2");
}
