//! Freight names every Stage that it has been in, so a crowd must not read all of it for each.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use towpath_store::Collection;

use crate::interruptions::COUNT_UP;
use crate::meddling::{Meddled, Meddler};
use crate::support::World;

struct FreightLists(Arc<AtomicUsize>);

impl Meddler for FreightLists {
    fn before_list(&self, collection: Collection<'_>) {
        (self.0).fetch_add(usize::from(collection.kind == "Freight"), Ordering::Relaxed);
    }
}

#[test]
fn a_run_lists_freight_no_more_often_for_more_stages() {
    let lists_for = |stages: usize| {
        let names = Vec::from_iter((0..stages).map(|it| format!("auto-{it}")));
        let all = Vec::from_iter(names.iter().map(|it| (&**it, "direct: true", COUNT_UP)));
        let (world, lists) = (World::new(&all), Arc::default());
        let store = Meddled::by(FreightLists(Arc::clone(&lists)), &world);
        world.engine_with(store, |_| {}).run(&[]).unwrap();
        let counted = world.repo.read("main", "values.yaml");
        assert_eq!(counted, format!("n: {stages}\n"));
        lists.load(Ordering::Relaxed)
    };
    assert_eq!(lists_for(5), lists_for(2));
}
