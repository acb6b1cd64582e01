//! A store that behaves as one on a server does: its writes are dear, and its claims expire.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use towpath_store::{Claim, Error, SqliteStore};

use crate::meddling::{Meddled, Meddler};
use crate::support::World;

/// The moments at which a test can step in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Call {
    Read,
    Write,
    /// Its answer is on the way.
    Written,
    Claim,
    /// So is this one's.
    Confirmed,
}

type Hook = Arc<dyn Fn(Call) -> Result<(), Error> + Send + Sync>;

/// Clones are of one server.
#[derive(Clone, Default)]
pub(crate) struct Claims(Arc<Mutex<HashMap<String, Arc<()>>>>);

impl Claims {
    pub(crate) fn expire(&self) {
        self.0.lock().unwrap().clear();
    }

    pub(crate) fn any_held(&self) -> bool {
        !self.0.lock().unwrap().is_empty()
    }
}

pub(crate) type Remote = Meddled<Server>;

impl Remote {
    pub(crate) fn new(
        world: &World,
        claims: &Claims,
        hook: impl Fn(Call) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Self {
        let (claims, hook) = (claims.clone(), Arc::new(hook));
        Self::by(Server { claims, hook }, world)
    }
}

pub(crate) struct Server {
    claims: Claims,
    hook: Hook,
}

impl Meddler for Server {
    const MAKES_WRITES_DEAR: bool = true;

    fn before_read(&self) -> Result<(), Error> {
        (self.hook)(Call::Read)
    }

    fn write<T>(&self, write: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        (self.hook)(Call::Write)?;
        let written = write();
        (self.hook)(Call::Written).and(written)
    }

    fn try_claim(
        &self,
        _: &SqliteStore,
        project: &str,
        stage: &str,
    ) -> Result<Option<Box<dyn Claim>>, Error> {
        (self.hook)(Call::Claim)?;
        let (name, mut claims) = (format!("{project}/{stage}"), self.claims.0.lock().unwrap());
        if claims.contains_key(&name) {
            return Ok(None);
        }
        Ok(Some(Box::new(Expiring {
            tenure: Arc::downgrade(claims.entry(name.clone()).or_default()),
            name,
            claims: self.claims.clone(),
            hook: Arc::clone(&self.hook),
        })))
    }
}

struct Expiring {
    name: String,
    tenure: Weak<()>,
    claims: Claims,
    hook: Hook,
}

impl Claim for Expiring {
    fn is_held(&self) -> bool {
        let is_held = !self.is_lost();
        (self.hook)(Call::Confirmed).ok();
        is_held
    }

    fn is_lost(&self) -> bool {
        self.tenure.strong_count() == 0
    }

    fn retire(self: Box<Self>) {}
}

impl Drop for Expiring {
    fn drop(&mut self) {
        if !self.is_lost() {
            self.claims.0.lock().unwrap().remove(&self.name);
        }
    }
}
