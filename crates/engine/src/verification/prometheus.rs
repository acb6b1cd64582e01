//! The `prometheus` provider: the result is a query's number, or the list of all its samples.

use jiff::Timestamp;
use serde::Deserialize;
use towpath_expr::{Expression, Value, Variables};
use towpath_model::PrometheusProvider;
use towpath_net::{Http, Method};

use super::client::{Address, Client, FORM, form, timeout};

#[derive(Deserialize)]
#[serde(tag = "status", rename_all = "lowercase")]
enum Answer {
    Success { data: Samples },
    Error { error: String },
}

#[derive(Deserialize)]
#[serde(tag = "resultType", content = "result", rename_all = "lowercase")]
enum Samples {
    Scalar(Sample),
    Vector(Vec<Instant>),
    Matrix(Vec<Series>),
}

#[derive(Deserialize)]
struct Instant {
    value: Sample,
}

#[derive(Deserialize)]
struct Series {
    values: Vec<Sample>,
}

/// A time, and a number as text so that it can be `NaN` or `+Inf`.
type Sample = (serde::de::IgnoredAny, String);

pub(super) fn read(
    http: &Http,
    prometheus: &PrometheusProvider,
    now: Timestamp,
) -> Result<Value, String> {
    let client = Client {
        http,
        headers: &prometheus.headers,
        authentication: &prometheus.authentication,
        timeout: timeout(prometheus.timeout, 30),
        insecure: prometheus.insecure,
    };
    let query = ("query", prometheus.query.as_str());
    let (endpoint, form) = match &prometheus.range_query {
        None => ("query", form(&[query])),
        Some(range) => {
            let (start, end) = (time(&range.start, now)?, time(&range.end, now)?);
            let step = range.step.as_secs_f64().to_string();
            let fields = [query, ("start", &start), ("end", &end), ("step", &step)];
            ("query_range", form(&fields))
        }
    };
    let mut address = Address::new(&prometheus.address)?;
    let base = address.url.path().trim_end_matches('/').to_owned();
    address.url.set_path(&format!("{base}/api/v1/{endpoint}"));

    // A long query fits only in a body, but some proxies let nothing but a GET through.
    let mut reply = client.send(
        Method::POST,
        &address,
        Some(form.clone().into()),
        Some(FORM),
    )?;
    if matches!(reply.status, 403 | 405 | 501) {
        let fields = form_urlencoded::parse(form.as_bytes());
        address.url.query_pairs_mut().extend_pairs(fields);
        reply = client.send(Method::GET, &address, None, None)?;
    }
    match serde_json::from_slice(&reply.body) {
        Ok(Answer::Error { error }) => Err(format!("{} refused the query: {error}", address.shown)),
        _ if !reply.is_success() => {
            Err(format!("{} answered {}", address.shown, reply.complaint()))
        }
        Ok(Answer::Success { data }) => numbers(data),
        Err(error) => Err(format!("{} gave no numbers: {error}", address.shown)),
    }
}

fn numbers(samples: Samples) -> Result<Value, String> {
    let number = |(_, text): Sample| match text.parse::<f64>() {
        Ok(number) => Ok(Value::from(number)),
        Err(_) => Err(format!("the sample `{text}` is not a number")),
    };
    let samples: Vec<_> = match samples {
        Samples::Scalar(sample) => return number(sample),
        Samples::Vector(all) => all.into_iter().map(|it| it.value).collect(),
        Samples::Matrix(all) => all.into_iter().flat_map(|it| it.values).collect(),
    };
    let numbers: Result<Vec<_>, _> = samples.into_iter().map(number).collect();
    numbers.map(Value::from)
}

fn time(expression: &Expression, now: Timestamp) -> Result<String, String> {
    match expression.evaluate(&Variables::new(now, Vec::<(String, Value)>::new())) {
        Ok(Value::Time(time)) => Ok(time.timestamp().to_string()),
        Ok(other) => Err(format!(
            "`rangeQuery` needs a time, but got {}",
            other.describe()
        )),
        Err(error) => Err(format!("`rangeQuery`: {error}")),
    }
}
