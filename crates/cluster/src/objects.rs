//! Reads and writes objects.

use http::Method;
use serde_json::{Value, json};

use crate::connection::Call;
use crate::target::escaped;
use crate::{Cluster, Error, Target};

const JSON: &str = "application/json";
const MERGE_PATCH: &str = "application/merge-patch+json";

/// How a server-side apply is made.
#[derive(Clone, Copy, Debug)]
pub struct Apply<'a> {
    /// Who owns the fields. What it set before and now leaves out is removed.
    pub manager: &'a str,
    /// Take over fields that another manager has set to other values.
    pub force: bool,
}

impl Cluster {
    pub fn get(&self, target: &Target) -> Result<Option<Value>, Error> {
        self.json_if_found(Call::get(format!("read {target}"), target.path()?))
    }

    /// The status is 409 if it exists.
    pub fn create(&self, target: &Target, object: &Value) -> Result<Value, Error> {
        let collection = target.kind.collection(Some(&target.namespace))?;
        self.json(Call {
            action: format!("create {target}"),
            method: Method::POST,
            path: format!("{collection}?fieldValidation=Strict"),
            body: Some((JSON, object)),
        })
    }

    /// A JSON merge patch. With a `metadata.resourceVersion` it is a compare-and-swap, and the
    /// status of a lost one is 409.
    pub fn merge(&self, target: &Target, patch: &Value) -> Result<Value, Error> {
        self.update(Method::PATCH, target, "", (MERGE_PATCH, patch))
    }

    /// As [`Self::merge`], on the status subresource.
    pub fn merge_status(&self, target: &Target, patch: &Value) -> Result<Value, Error> {
        self.update(Method::PATCH, target, "/status", (MERGE_PATCH, patch))
    }

    /// All but the status. The status of the error is 409 if `metadata.resourceVersion` is stale.
    pub fn replace(&self, target: &Target, object: &Value) -> Result<Value, Error> {
        self.update(Method::PUT, target, "", (JSON, object))
    }

    fn update(
        &self,
        method: Method,
        target: &Target,
        subresource: &str,
        body: (&'static str, &Value),
    ) -> Result<Value, Error> {
        self.json(Call {
            action: format!("update {target}"),
            method,
            path: target.path()? + subresource,
            body: Some(body),
        })
    }

    pub fn apply(&self, target: &Target, object: &Value, how: Apply<'_>) -> Result<Value, Error> {
        self.send_apply(target, object, how, "")
    }

    /// What [`Self::apply`] would give, with nothing stored.
    pub fn try_apply(
        &self,
        target: &Target,
        object: &Value,
        how: Apply<'_>,
    ) -> Result<Value, Error> {
        self.send_apply(target, object, how, "&dryRun=All")
    }

    fn send_apply(
        &self,
        target: &Target,
        object: &Value,
        Apply { manager, force }: Apply<'_>,
        more: &str,
    ) -> Result<Value, Error> {
        let (path, manager) = (target.path()?, escaped(manager));
        self.json(Call {
            action: format!("apply {target}"),
            method: Method::PATCH,
            path: format!(
                "{path}?fieldManager={manager}&force={force}&fieldValidation=Strict{more}"
            ),
            body: Some(("application/apply-patch+yaml", object)),
        })
    }

    /// Deletes the object that has this `uid`, and in the background what it owns. It is no error
    /// if that is gone; the status is 409 if another has taken its name.
    pub fn delete(&self, target: &Target, uid: &str) -> Result<(), Error> {
        self.delete_if(target, &json!({"uid": uid}))
    }

    /// As [`Self::delete`], and the status is also 409 if it has changed since it was `seen`.
    pub fn delete_unchanged(&self, target: &Target, seen: &Value) -> Result<(), Error> {
        let [uid, version] = ["uid", "resourceVersion"].map(|key| &seen["metadata"][key]);
        self.delete_if(target, &json!({"uid": uid, "resourceVersion": version}))
    }

    fn delete_if(&self, target: &Target, preconditions: &Value) -> Result<(), Error> {
        let options = json!({"propagationPolicy": "Background", "preconditions": preconditions});
        let reply = self.json_if_found(Call {
            action: format!("delete {target}"),
            method: Method::DELETE,
            path: target.path()?,
            body: Some((JSON, &options)),
        });
        reply.map(drop)
    }

    /// The last `lines` that a container of `pod` has printed, up to a mebibyte.
    pub fn log(&self, pod: &Target, container: &str, lines: usize) -> Result<String, Error> {
        let (path, container) = (pod.path()?, escaped(container));
        let path = format!("{path}/log?container={container}&tailLines={lines}&limitBytes=1048576");
        let log = self.send(Call::get(format!("read the log of {pod}"), path))?;
        Ok(String::from_utf8_lossy(&log).into_owned())
    }
}
