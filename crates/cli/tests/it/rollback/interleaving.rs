use towpath_testkit::repo::Repo;

use crate::support::*;

/// Each Stage owns a line, and adds an item and a key of its own for every version that it gets.
#[test]
fn each_rollback_restores_exactly_its_own_values_whatever_is_interleaved() {
    const STAGES: [&str; 3] = ["a", "b", "c"];
    let patch = "\
- uses: patch
  config:
    path: src
    patches:
      - files: [shared.yaml]
        create: true
        set:
          'tags.${{ ctx.stage }}': ${{ imageFrom().Tag }}
          'seen.${{ ctx.stage }}-${{ imageFrom().Tag }}': true
          'routes.[=${{ ctx.stage }}-${{ imageFrom().Tag }}]': ${{ ctx.stage }}-${{ imageFrom().Tag }}
";
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let repo = Repo::new();
        let start = "tags:\n  a: v0 # first\n  by-hand: 0\n  b: 'v0'\n  c: \"v0\"\nseen:\n  all: true\nroutes: [base]\n";
        repo.commit("start", &[("shared.yaml", start)]);
        let versions: Vec<_> = (0..30).map(|n| format!("v{n}")).collect();
        let steps = clone(&repo.url()) + patch + COMMIT + PUSH;
        let mut documents = STAGES
            .map(|name| stage(name, "direct: true", &steps))
            .to_vec();
        documents.push(releases(
            "app",
            &versions.iter().map(String::as_str).collect::<Vec<_>>(),
        ));
        let user = User::with(&documents.iter().map(String::as_str).collect::<Vec<_>>());
        STAGES
            .iter()
            .for_each(|name| drop(user.ok(&format!("adopt {name} --freight v0"))));

        // The promotions that stand, in order, and the last edit by hand.
        let (mut standing, mut by_hand) = (Vec::<(&str, &str)>::new(), 0);
        let expected = |standing: &[(&str, &str)], by_hand: usize| {
            let tag = |stage| {
                standing
                    .iter()
                    .rfind(|it| it.0 == stage)
                    .map_or("v0", |it| it.1)
            };
            let names = || {
                standing
                    .iter()
                    .map(|(stage, version)| format!("{stage}-{version}"))
            };
            let seen: String = names().map(|name| format!("  {name}: true\n")).collect();
            let routes: String = names().map(|name| format!(", {name}")).collect();
            let [a, b, c] = STAGES.map(tag);
            format!(
                "tags:\n  a: {a} # first\n  by-hand: {by_hand}\n  b: '{b}'\n  c: \"{c}\"\nseen:\n  all: true\n{seen}routes: [base{routes}]\n"
            )
        };
        for (turn, version) in versions.iter().enumerate().skip(1) {
            let name = random.choice(STAGES).unwrap();
            let own: Vec<_> = (0..standing.len())
                .filter(|at| standing[*at].0 == name)
                .collect();
            match random.u8(..6) {
                0 => {
                    by_hand = turn;
                    repo.commit("by hand", &[("shared.yaml", &expected(&standing, by_hand))]);
                }
                1 | 2 if !own.is_empty() => {
                    let kept = random.usize(..own.len());
                    let to = kept.checked_sub(1).map_or("v0", |at| standing[own[at]].1);
                    user.ok(&format!("rollback {name} --to {to}"));
                    own[kept..]
                        .iter()
                        .rev()
                        .for_each(|at| _ = standing.remove(*at));
                }
                _ => {
                    user.ok(&format!("promote {name} --freight {version}"));
                    standing.push((name, version));
                }
            }
            assert_eq!(
                repo.read("main", "shared.yaml"),
                expected(&standing, by_hand),
                "seed {seed}, turn {turn}"
            );
        }
    }
}
