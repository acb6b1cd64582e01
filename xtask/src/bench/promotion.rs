//! Times a promotion of one value against scripts that do the same, and against git's floor.

use std::path::Path;

use anyhow::{Result, ensure};

use super::Spread;
use super::contenders::{Floor, Script, Towpath};
use super::repository::{COMMITS, FILES, Forge};

const ROUNDS: usize = 21;
const MEMORY_ROUNDS: usize = 3;
const MOST_OF_FLOOR: f64 = 1.5;
const LEAST_SPEEDUP: f64 = 10.0;
const LEAST_SPEEDUP_OVER_SHALLOW: f64 = 6.0;
const MOST_GROWTH: f64 = 1.5;
const MOST_MEGABYTES: f64 = 60.0;

pub(super) fn measure(binary: &Path) -> Result<()> {
    let (forge, large_forge) = (Forge::generate(FILES)?, Forge::generate(10 * FILES)?);
    let last = ROUNDS + MEMORY_ROUNDS;
    let [warm, cold, large] = [(&forge, "warm"), (&forge, "cold"), (&large_forge, "large")]
        .map(|(forge, name)| Towpath::new(binary, forge, name, last));
    let (warm, cold, large) = (warm?, cold?, large?);
    let full = Script::new(&forge, "full", "git clone --quiet $URL .")?;
    let shallow = Script::new(&forge, "shallow", "git clone --quiet --depth 1 $URL .")?;
    let sparse = Script::new(
        &forge,
        "sparse",
        "git clone --quiet --depth 1 --filter=blob:none --sparse $URL .
        git sparse-checkout set $(dirname $FILE)",
    )?;
    let (floor, large_floor) = (Floor::new(&forge)?, Floor::new(&large_forge)?);

    let mut rounds = Vec::new();
    for round in 0..=ROUNDS {
        cold.empty_cache()?;
        rounds.push([
            warm.time(round)?,
            floor.time(round)?,
            large.time(round)?,
            large_floor.time(round)?,
            cold.time(round)?,
            sparse.time(round)?,
            shallow.time(round)?,
            full.time(round)?,
        ]);
    }
    let mut megabytes: f64 = 0.0;
    for round in ROUNDS + 1..=last {
        megabytes = megabytes.max(warm.peak_megabytes(round)?);
    }
    // The first round has warmed the mirrors and the page cache.
    let [warm, floor, large, large_floor, cold, sparse, shallow, full] =
        Spread::of_each(&rounds[1..]);

    println!("\nOne promotion, {FILES} files, {COMMITS} commits, {ROUNDS} rounds\n");
    Spread::print_heading();
    warm.print("towpath promote, warm mirror");
    floor.print("ls-remote, push of a ready commit");
    full.print("clone, yq, commit, push");
    shallow.print("the same, with --depth 1");
    large.print("towpath promote, warm, ten times the files");
    large_floor.print("the floor, with ten times the files");
    cold.print("towpath promote, nothing cached");
    sparse.print("shallow, blobless, sparse clone, yq, commit, push");
    let of_floor = warm.median / floor.median;
    let floor_speedup = full.median / floor.median;
    let [speedup, over_shallow, growth] = [full, shallow, large].map(|it| it.median / warm.median);
    let cold_speedup = sparse.median / cold.median;
    println!(
        "\nwarm: {of_floor:.2} times the floor; {speedup:.1} times as fast as the script, and \
         {over_shallow:.1} times as fast as the shallow one"
    );
    println!("the floor itself is {floor_speedup:.1} times as fast as the script");
    println!("ten times the files take {growth:.2} times as long");
    println!("with nothing cached: {cold_speedup:.2} times as fast as the sparse script");
    println!("peak memory, of towpath or any one git process that it ran: {megabytes:.1} MB");
    ensure!(
        of_floor <= MOST_OF_FLOOR,
        "a promotion may take {MOST_OF_FLOOR} times the floor at most"
    );
    ensure!(
        speedup >= LEAST_SPEEDUP && over_shallow >= LEAST_SPEEDUP_OVER_SHALLOW,
        "a promotion must be {LEAST_SPEEDUP} times as fast as the script, and \
         {LEAST_SPEEDUP_OVER_SHALLOW} times as fast as the shallow one"
    );
    ensure!(
        growth <= MOST_GROWTH,
        "ten times the files may take {MOST_GROWTH} times as long at most"
    );
    ensure!(
        cold_speedup >= 1.0,
        "with nothing cached, a promotion may be no slower than the sparse script"
    );
    ensure!(
        megabytes <= MOST_MEGABYTES,
        "a promotion must stay under {MOST_MEGABYTES} MB"
    );
    Ok(())
}
