//! The calls that Gitea has taken over from GitHub unchanged.

use serde_json::{Value, json};

use crate::client::{Client, unless_gone};
use crate::fields::Fields;
use crate::paging::Paging;
use crate::{Error, Proposal};

pub(crate) fn get(client: &Client, number: u64) -> Result<Value, Error> {
    client.get(&format!("pulls/{number}"))
}

pub(crate) fn all_open(client: &Client, page_size: (&str, &str)) -> Result<Vec<Value>, Error> {
    let query = [("state", "open"), page_size];
    client.all_at_once("pulls", &query, Paging::Link, "number")
}

pub(crate) fn open(client: &Client, new: &Proposal<'_>) -> Result<Value, Error> {
    let body = json!({
        "head": new.source,
        "base": new.target,
        "title": new.title,
        "body": new.description,
    });
    client.post("pulls", &body)
}

pub(crate) fn close(client: &Client, number: u64) -> Result<(), Error> {
    let path = format!("pulls/{number}");
    client.patch(&path, &json!({"state": "closed"})).map(drop)
}

pub(crate) fn comment(client: &Client, number: u64, body: &str) -> Result<String, Error> {
    let path = format!("issues/{number}/comments");
    client.post(&path, &json!({"body": body}))?.id()
}

pub(crate) fn edit_comment(client: &Client, id: &str, body: &str) -> Result<bool, Error> {
    let path = format!("issues/comments/{id}");
    Ok(unless_gone(client.patch(&path, &json!({"body": body})))?.is_some())
}
