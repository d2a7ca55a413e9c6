use crate::support::Sandbox;

#[test]
fn why_ranks_stems_filters_and_points_to_successors() {
    let sandbox = Sandbox::with_commit();
    let task = sandbox.make("task add Sessions");
    let old = sandbox.make(&format!("decide {task} 'Cache sessions in memory' --tags auth,speed"));
    sandbox.make("decide 'Draw charts as SVG' --reasoning 'They are cached well by browsers' --status proposed");
    sandbox.pm_as("plain@login", "decide 'Sign tokens for authentication' --action 'Rotate the keys'").ok();
    assert_eq!(sandbox.titles("why caching"), ["Cache sessions in memory", "Draw charts as SVG"]);
    assert_eq!(sandbox.titles("why 'why do we cache for browsers?'")[0], "Draw charts as SVG");
    assert_eq!(sandbox.titles("why authent"), ["Sign tokens for authentication"]);

    let second = sandbox.make(&format!("decide 'Cache sessions on disk' --supersedes {old}"));
    let third = sandbox.make(&format!(
        "decide 'Keep them in Redis' --supersedes {second} --context 'Two servers' --consequences 'One more service'"
    ));
    let found = sandbox.pm("why memory --json").json();
    assert_eq!([&found[0]["status"], &found[0]["superseded_by"]["id"]], ["superseded", &third]);
    assert!(sandbox.pm("why memory").ok().contains(&format!("Superseded by: {third} Keep them in Redis")));
    sandbox.pm(&format!("decision update {old} --supersedes {third}")).refused("would supersede each other");
    for (filter, title) in [
        ("--tags AUTH,speed,unused".into(), "Cache sessions in memory"),
        (format!("--task {task}"), "Cache sessions in memory"),
        ("cache --status proposed".into(), "Draw charts as SVG"),
        ("--feature login".into(), "Sign tokens for authentication"),
        ("--author plain".into(), "Sign tokens for authentication"),
        ("--limit 1 --since 1h".into(), "Keep them in Redis"),
    ] {
        assert_eq!(sandbox.titles(&format!("why {filter}")), [title]);
    }
    sandbox.sh("app", &format!("pm decision rm {third}")).ok();
    assert_eq!(sandbox.pm(&format!("decision show {second} --json")).json()["status"], "accepted");
}

#[test]
fn of_two_that_fit_alike_the_recent_one_is_first() {
    let sandbox = Sandbox::project();
    for (id, year) in [("a", 2019), ("b", 2021), ("c", 2020)] {
        let file = format!("title = 'Retry on failure'\ncreated.at = '{year}-01-01T00:00:00Z'\n");
        sandbox.write(&format!("app-pm/.pm/decisions/{id}.toml"), &file);
    }
    assert_eq!(sandbox.each("id", "why retries"), ["b", "c", "a"]);
}

#[test]
fn punctuation_in_a_query_is_only_text() {
    let sandbox = Sandbox::project();
    let titles = [
        "Write the parser in C++",
        "Write the driver in C",
        "Never use OR in a filter",
        "Índice único",
        "全文検索を使う",
    ];
    titles.iter().for_each(|title| _ = sandbox.make(&format!("decide '{title}'")));
    for (query, title) in
        [("c++", 0), ("\"parser", 0), ("-parser*", 0), ("body:(driver", 1), ("OR", 2), ("indice", 3), ("検索", 4)]
    {
        assert_eq!(sandbox.titles(&format!("why '{query}'")), [titles[title]], "{query}");
    }
    assert!(sandbox.titles("why '\"*^ {}'").is_empty());
}

#[test]
fn a_recap_keeps_its_size_however_much_there_is() {
    let sandbox = Sandbox::project();
    let long = "長い ".repeat(120);
    sandbox.pm(&format!("config set project.description '{long}'")).ok();
    for n in 0..40 {
        let status = ["doing", "todo", "done", "failed"][n % 4];
        sandbox.write(&format!("app-pm/.pm/tasks/t{n}.toml"), &format!("title = '{long}'\nstatus = '{status}'\n"));
        sandbox.write(
            &format!("app-pm/.pm/decisions/d{n}.toml"),
            &format!("title = '{long}'\nreasoning = '{long}'\naction = '{long}'\n"),
        );
    }
    sandbox.sh("app", "pm task add Mine --start; pm task add Urgent --priority urgent; pm decide Latest").ok();
    let recap = sandbox.pm("recap").ok();
    assert!(
        recap.len() < 4000
            && ["person) Mine", "(urgent) Urgent", " Latest", "32 open tasks"].iter().all(|part| recap.contains(part)),
        "{recap}"
    );
    assert_eq!(recap.split("## Recent decisions").nth(1).unwrap().matches("\n- ").count(), 5);
}
