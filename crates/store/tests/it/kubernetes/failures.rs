//! Lost replies, outages, missing rights and later formats.

use std::collections::HashSet;
use std::io;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use towpath_model::{Labels, WarehouseStatus};
use towpath_store::{Changes, Error, Installation, KubernetesStore, Record, Store, Typed};
use towpath_testkit::stand_in::{Request, Response};
use towpath_testkit::{Kubernetes, StandIn, client, eventually};

use super::{CONTROLLER, Project, connect, open};
use crate::contract::{LONG, assert_conflict, first_bookmark, hear, spec};

impl Project {
    /// A store whose requests go to `script`, which is given a way to pass each on to the server.
    pub(super) fn store_behind(
        &self,
        script: impl Fn(&Request, &dyn Fn() -> Response) -> Response + Send + Sync + 'static,
    ) -> (KubernetesStore, StandIn) {
        let url = self.server.url();
        let proxy = StandIn::start(move |request| script(request, &|| forward(url, request)));
        let store = open(&CONTROLLER.replace(url, &proxy.url()), Some(&self.name));
        (store.unwrap(), proxy)
    }
}

fn forward(url: &str, request: &Request) -> Response {
    let method = request.method.parse().unwrap();
    let mut onward = client::request(method, &format!("{url}{}", request.target));
    for name in ["accept", "authorization", "content-type", "user-agent"] {
        if let Some(value) = request.header(name) {
            onward = onward.header(name, value);
        }
    }
    let reply = onward.body(request.body.clone()).send().unwrap();
    Response::new(reply.status().as_u16()).body(reply.bytes().unwrap())
}

/// Whether a request is a write that is not a repetition.
fn first_tries() -> impl Fn(&Request) -> bool + Send + Sync {
    let writes = Mutex::new(HashSet::new());
    move |it| {
        it.method != "GET" && (writes.lock().unwrap()).insert((it.target.clone(), it.body.clone()))
    }
}

#[test]
fn a_write_whose_reply_is_lost_is_made_once() {
    // The client repeats a request after 504 by itself, and not after 502.
    for status in [502, 504] {
        let Some(project) = Project::new() else {
            return;
        };
        let is_new = first_tries();
        let (store, _proxy) = project.store_behind(move |request, forward| {
            let reply = forward();
            if is_new(request) {
                Response::new(status)
            } else {
                reply
            }
        });
        let warehouses = Typed::<WarehouseStatus>::new(&store, &project.name);
        (warehouses.set_status("app", |it| it.spec_fingerprint.push('x'))).unwrap();
        assert_eq!(
            warehouses
                .get("app")
                .unwrap()
                .unwrap()
                .status
                .spec_fingerprint,
            "x"
        );

        let created = store
            .create("Freight", &project.record("a", spec("app")))
            .unwrap();
        store.delete("Freight", &created).unwrap();
        assert_eq!(project.list("Freight"), []);
    }
}

#[test]
fn a_lost_reply_is_no_conflict_though_another_has_written_since() {
    let Some(project) = Project::new() else {
        return;
    };
    let append = |letter| move |it: &mut WarehouseStatus| it.spec_fingerprint.push(letter);
    let warehouses = Typed::new(&project.store, &project.name);
    warehouses.set_status("app", append('a')).unwrap();
    let (other, name) = (project.another_store(), project.name.clone());
    let (store, _proxy) = project.store_behind(move |request, forward| {
        let reply = forward();
        if request.method == "GET" {
            return reply;
        }
        Typed::new(&other, &name)
            .set_status("app", append('c'))
            .unwrap();
        Response::new(502)
    });
    Typed::new(&store, &project.name)
        .set_status("app", append('b'))
        .unwrap();
    assert_eq!(
        warehouses
            .get("app")
            .unwrap()
            .unwrap()
            .status
            .spec_fingerprint,
        "abc"
    );
}

#[test]
fn an_update_that_is_repeated_after_an_outage_is_no_conflict() {
    let Some(project) = Project::new() else {
        return;
    };
    let mut record = project.put("Stage", "dev", Value::Null, json!(1));
    record.status = json!(2);
    let is_away = Arc::new(AtomicBool::new(false));
    let goes_away = Arc::clone(&is_away);
    let (store, _proxy) = project.store_behind(move |request, forward| {
        let reply = forward();
        goes_away.fetch_or(request.method == "PATCH", Ordering::SeqCst);
        if goes_away.load(Ordering::SeqCst) {
            Response::new(502)
        } else {
            reply
        }
    });
    let update = || store.update_status("Stage", &record);
    assert!(update().unwrap_err().is_passing());
    is_away.store(false, Ordering::SeqCst);
    thread::scope(|scope| assert_conflict(scope.spawn(update).join().unwrap()));
    assert_eq!(project.list("Stage"), [update().unwrap()]);
}

#[test]
fn a_write_that_loses_its_race_leaves_no_chunks() {
    let Some(project) = Project::new() else {
        return;
    };
    let stored = project.put("Stage", "dev", Value::Null, json!(1));
    let (other, mut theirs) = (project.another_store(), stored.clone());
    theirs.status = json!(2);
    let (store, _proxy) = project.store_behind(move |request, forward| {
        if request.method == "PATCH" {
            other.update_status("Stage", &theirs).unwrap();
        }
        forward()
    });
    let status = json!("x".repeat(20_000));
    assert_conflict(store.update_status("Stage", &Record { status, ..stored }));
    assert!(project.chunks().is_empty());
    assert_eq!(project.list("Stage")[0].status, 2);
}

#[test]
fn a_busy_server_is_waited_for() {
    let Some(project) = Project::new() else {
        return;
    };
    let is_new = first_tries();
    let (store, _proxy) = project.store_behind(move |request, forward| match is_new(request) {
        true => Response::new(429).header("retry-after", "1"),
        false => forward(),
    });
    let created = store.create("Freight", &project.record("a", spec("app")));
    assert_eq!(project.list("Freight"), [created.unwrap()]);
}

/// Passes connections on to a server, unless it is cut.
struct Relay {
    address: String,
    /// None while it is cut.
    open: Arc<Mutex<Option<Vec<TcpStream>>>>,
}

impl Relay {
    fn to(address: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self {
            address: listener.local_addr().unwrap().to_string(),
            open: Arc::new(Mutex::new(Some(Vec::new()))),
        };
        let open = Arc::clone(&relay.open);
        let join = |from: &TcpStream, to: &TcpStream| {
            let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
            thread::spawn(move || {
                io::copy(&mut from, &mut to).ok();
                to.shutdown(Shutdown::Both).ok();
            });
        };
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                if let Some(open) = &mut *open.lock().unwrap() {
                    let server = TcpStream::connect(address).unwrap();
                    join(&client, &server);
                    join(&server, &client);
                    open.push(client);
                }
            }
        });
        relay
    }

    fn cut(&self) {
        for client in self.open.lock().unwrap().take().into_iter().flatten() {
            client.shutdown(Shutdown::Both).ok();
        }
    }

    fn mend(&self) {
        *self.open.lock().unwrap() = Some(Vec::new());
    }
}

#[test]
fn a_watch_fails_while_the_server_is_away_and_then_relists() {
    let Some(project) = Project::new() else {
        return;
    };
    let address = project.server.url().trim_start_matches("https://");
    let relay = Relay::to(address);
    let watcher = open(
        &CONTROLLER.replace(address, &relay.address),
        Some(&project.name),
    )
    .unwrap();
    let old = first_bookmark(&watcher);

    relay.cut();
    let error = watcher.watch(Some(&old), LONG).unwrap_err();
    assert!(error.to_string().contains("cannot reach"), "{error}");
    project.put("Freight", "missed", spec("app"), Value::Null);

    relay.mend();
    let changes = eventually(|| watcher.watch(Some(&old), Duration::ZERO).ok());
    assert!(matches!(changes, Changes::Relist(_)));
    let mut bookmark = first_bookmark(&watcher);
    project.put("Freight", "heard", spec("app"), Value::Null);
    hear(&watcher, &mut bookmark, &["heard"]);
}

#[test]
fn a_watcher_that_has_fallen_behind_is_told_to_relist() {
    let expired = |_: &str| json!({"type": "ERROR", "object": {"code": 410}}).to_string() + "\n";
    let flood = |namespace: &str| {
        let metadata = json!({"name": "dev", "namespace": namespace, "resourceVersion": "1"});
        (json!({"type": "MODIFIED", "object": {"metadata": metadata}}).to_string() + "\n")
            .repeat(5000)
    };
    for events in [expired, flood] {
        let Some(project) = Project::new() else {
            return;
        };
        let (sender, receiver) = mpsc::channel::<String>();
        let receiver = Mutex::new(receiver);
        let (store, proxy) = project.store_behind(move |request, forward| {
            match request.path().ends_with("/stages") && request.target.contains("watch=true") {
                true => {
                    Response::new(200).body(receiver.lock().unwrap().recv().unwrap_or_default())
                }
                false => forward(),
            }
        });
        let (old, began) = (first_bookmark(&store), Instant::now());
        sender.send(events(&project.name)).unwrap();
        while let Changes::Since(..) = store.watch(Some(&old), LONG).unwrap() {
            assert!(began.elapsed() < LONG, "{:?}", proxy.take_requests());
            thread::yield_now();
        }
    }
}

#[test]
fn a_list_is_one_request_that_selects_by_label() {
    let Some(project) = Project::new() else {
        return;
    };
    let (store, proxy) = project.store_behind(|_, forward| forward());
    proxy.take_requests();
    store
        .list(project.all("Action"), &[("a b".into(), "c".into())].into())
        .unwrap();
    let [list] = &proxy.take_requests()[..] else {
        panic!("a list is one request");
    };
    assert!(
        list.target.contains("store.towpath.dev%2Fa-b--"),
        "{}",
        list.target
    );
}

#[test]
fn a_missing_right_is_named() {
    let Some(project) = Project::new() else {
        return;
    };
    let store = open(
        &project.server.kubeconfig(Kubernetes::GUEST),
        Some(&project.name),
    )
    .unwrap();
    let errors = [
        store.list(project.all("Action"), &Labels::new()).err(),
        store.watch(None, Duration::ZERO).err(),
        store.try_claim(&project.name, "dev").err(),
    ];
    let rights = [
        r#"cannot list resource "records""#,
        "cannot list resource",
        r#"resource "leases""#,
    ];
    for (error, right) in errors.into_iter().zip(rights) {
        let error = error.unwrap().to_string();
        assert!(error.contains(right) && error.contains("guest"), "{error}");
    }
}

#[test]
fn missing_crds_are_blamed_on_the_chart() {
    let Some(project) = Project::new() else {
        return;
    };
    let url = project.server.url();
    let proxy = StandIn::start(
        move |request| match request.path().contains("towpath.dev") {
            true => Response::new(404),
            false => forward(url, request),
        },
    );
    let error = open(&CONTROLLER.replace(url, &proxy.url()), None)
        .err()
        .unwrap();
    assert!(
        error.to_string().contains("install the Helm chart"),
        "{error}"
    );
}

#[test]
fn state_from_a_newer_version_is_refused_untouched() {
    let Some(project) = Project::new() else {
        return;
    };
    let is_too_new = |error| matches!(error, Some(Error::TooNew { found: 99, .. }));
    let stored = project.put("Stage", "dev", Value::Null, json!(1));
    project.patch(
        "stages/dev/status",
        json!({"status": {"stored": {"format": 99, "json": []}}}),
    );
    let (store, before) = (&project.store, project.object("stages/dev"));
    assert!(is_too_new(
        store.list(project.all("Stage"), &Labels::new()).err()
    ));
    assert!(is_too_new(store.create("Stage", &stored).err()));
    assert!(is_too_new(store.update_status("Stage", &stored).err()));
    assert!(is_too_new(store.delete("Stage", &stored).err()));
    assert!(is_too_new(
        store.import(&|_| false, &mut [].into_iter()).err()
    ));
    assert_eq!(project.object("stages/dev"), before);

    project.apply("Record", "format", json!({"spec": {"format": 99}}));
    let installation = Installation {
        namespace: project.name.clone(),
        project: None,
    };
    assert!(is_too_new(
        KubernetesStore::open(connect(&CONTROLLER), installation).err()
    ));
}

#[test]
fn a_glance_is_a_list_where_the_cache_cannot_catch_up() {
    let Some(project) = Project::new() else {
        return;
    };
    let is_cached = |it: &Request| it.target.contains("NotOlderThan");
    let (store, proxy) = project.store_behind(move |request, forward| match is_cached(request) {
        true => Response::new(500),
        false => forward(),
    });
    let warehouses = Typed::<WarehouseStatus>::new(&store, &project.name);
    (warehouses.set_status("app", |it| it.spec_fingerprint.push('x'))).unwrap();
    // A controller's store is behind its Lease.
    let store = towpath_store::Fenced::new(std::sync::Arc::new(store), None);
    let warehouses = Typed::<WarehouseStatus>::new(&store, &project.name).glancing(true);
    assert_eq!(warehouses.list(&Default::default()).unwrap().len(), 1);
    assert!(proxy.take_requests().iter().any(is_cached));
}
