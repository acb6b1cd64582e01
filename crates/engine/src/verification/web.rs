//! The `web` provider: the result is a reply's body, or a part of it.

use serde_json::Value as Json;
use towpath_expr::Value;
use towpath_model::{WebMethod, WebProvider};
use towpath_net::{Http, Method};

use super::client::{Address, Client, timeout};

pub(super) fn read(http: &Http, web: &WebProvider) -> Result<Value, String> {
    let client = Client {
        http,
        headers: &web.headers,
        authentication: &web.authentication,
        timeout: timeout(web.timeout_seconds, 10),
        insecure: web.insecure,
    };
    let method = match web.method {
        WebMethod::Get => Method::GET,
        WebMethod::Post => Method::POST,
        WebMethod::Put => Method::PUT,
    };
    let json = (web.json_body.as_ref()).map(|body| body.to_value().to_json().to_string());
    let content_type = json.is_some().then_some("application/json");
    let body = json.or_else(|| web.body.clone()).map(String::into_bytes);
    let address = Address::new(&web.url)?;
    let reply = client.send(method, &address, body, content_type)?;
    if !reply.is_success() {
        return Err(format!("{} answered {}", address.shown, reply.complaint()));
    }
    match (serde_json::from_slice::<Json>(&reply.body), &web.json_path) {
        (Ok(json), None) => Ok(json.into()),
        (Ok(json), Some(path)) => (path.find(&json).cloned().map(Value::from))
            .ok_or_else(|| format!("the reply has nothing at {path}")),
        (Err(_), None) => Ok(String::from_utf8_lossy(&reply.body).as_ref().into()),
        (Err(error), Some(path)) => Err(format!("{path} needs a reply in JSON: {error}")),
    }
}
