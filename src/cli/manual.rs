//! The man page: one page, with a part for each command.

use std::io;

use clap::Command;
use clap_mangen::Man;

pub fn page() -> io::Result<String> {
    let (root, mut roff) = (super::command(), Vec::new());
    let man = Man::new(root.clone().disable_help_subcommand(true));
    for render in
        [Man::render_title, Man::render_name_section, Man::render_synopsis_section, Man::render_options_section]
    {
        render(&man, &mut roff)?;
    }
    let mut page = String::from_utf8_lossy_owned(roff) + ".SH COMMANDS\n";
    describe_all_below(&root, "pm", &mut page).map(|()| page)
}

fn describe_all_below(parent: &Command, path: &str, page: &mut String) -> io::Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let name = format!("{path} {}", command.get_name());
        if !command.is_subcommand_required_set() {
            describe(command.clone().bin_name(&name).disable_help_flag(true), &name, page)?;
        }
        describe_all_below(command, &name, page)?;
    }
    Ok(())
}

/// Its sections become paragraphs, under its usage as `--help` gives it.
fn describe(mut command: Command, name: &str, page: &mut String) -> io::Result<()> {
    let usage = command.render_usage().to_string().replace("Usage: ", "").replace('-', "\\-");
    let (man, mut roff) = (Man::new(command), Vec::new());
    man.render_description_section(&mut roff).and_then(|()| man.render_options_section(&mut roff))?;
    man.render_extra_section(&mut roff)?;
    *page += &format!(".SS \"{name}\"\n\\fB{usage}\\fR\n.PP\n");
    // Each section comes with the definition of an apostrophe, which the page has already.
    let is_body = |line: &&str| ![".SH ", ".ie ", ".el "].iter().any(|request| line.starts_with(request));
    page.extend(String::from_utf8_lossy(&roff).lines().filter(is_body).flat_map(|line| [line, "\n"]));
    Ok(())
}
