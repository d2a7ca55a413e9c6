use clap::Args;

use crate::model::ask::Ask;
use crate::model::memory::Stamp;
use crate::model::memory::lifecycle::Actor;
use crate::model::message::Envelope;
use crate::model::trash::What;
use crate::model::{Failure, Result, dialog, message};
use crate::ops::context::InProject;
use crate::ops::memory::Memory;
use crate::ops::{Context, Operation, Unasked, msg};
use crate::store::Project;
use crate::store::trash::Bin;

/// What comes after this in an answer is the agent's own words.
pub const QUOTATION: &str = "\n\nYou had asked: ";

/// Answer a question of `pm asks`. Its agent gets the answer as a message
#[derive(Args)]
pub struct Answer {
    /// Its id, or enough of the start of that
    #[arg(value_name = "ASK")]
    pub id: String,
    /// An option's number or text, or your own words; `-` reads standard input
    #[arg(default_value = "-", allow_hyphen_values = true)]
    pub answer: String,
    #[command(flatten)]
    pub within: InProject,
}

impl Operation for Answer {
    const NAME: &'static str = "answer";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Ask;

    fn piped_text(&mut self) -> Option<&mut String> {
        Some(&mut self.answer)
    }

    fn run(self, cx: &Context) -> Result<Ask> {
        message::check_body(&self.answer)?;
        let memory = Memory::open(cx, &self.within)?;
        let ask = find(&memory, &self.id)?;
        // A number is a place only if there is such a place, and no option is a number itself.
        let is_place = |place: &usize| {
            *place < ask.options.len() && ask.options.iter().all(|option| option.parse::<usize>().is_err())
        };
        let answer = match ask.dialog().questions[0].parse(&self.answer) {
            dialog::Answer::Picked(places) if !matches!(&places[..], [place] if is_place(place)) => {
                dialog::Answer::Text(self.answer)
            }
            answer => answer,
        };
        Self::give(&memory, &ask.id, &[answer])
    }
}

impl Answer {
    /// Of two who answer at once, the second is refused.
    pub fn give(memory: &Memory, id: &str, answers: &[dialog::Answer]) -> Result<Ask> {
        let (cx, project, stamp) = (memory.cx, &memory.project, memory.actor()?.stamp);
        close(memory, id, &stamp, |ask| {
            ask.dialog().check(answers)?;
            let answer = ask.dialog().recount(answers);
            let body = format!("The answer to your ask {}: {answer}{QUOTATION}{}", ask.id, ask.question);
            ask.answer = Some(answer);
            let Some(scope) = project.scopes().by_id(&ask.scope.id)? else {
                check_cannot_come_back(project, ask)?;
                cx.warn(Failure::not_found(
                    format!("`{}` is gone, so nobody gets the answer", ask.scope.name),
                    "it is on record",
                ));
                return Ok(());
            };
            // Sent first: after a crash it is better asked again than never delivered.
            let envelope = Envelope {
                from: cx.own_address().seen_from(&project.name),
                sent: stamp.at,
                reply_to: None,
                held_as: None,
            };
            if let Some(agent) = ask.member().filter(|_| !scope.member(&ask.agent).is_ok_and(|member| member.active)) {
                cx.warn(Failure::conflict(
                    format!("{agent} is not running, so the answer waits"),
                    format!("start it: pm agent spawn {agent}"),
                ));
            }
            match scope.member(&ask.agent) {
                Ok(_) => msg::deliver(cx, project, &scope, &ask.agent, (&envelope, &body), String::new()).map(drop),
                Err(_) => project.inbox(&scope.name, &ask.agent).deliver(&envelope, &body).map(drop),
            }
        })
    }
}

/// An agent that an undo brings back would wait for ever for an answer that went nowhere.
fn check_cannot_come_back(project: &Project, ask: &Ask) -> Result<()> {
    let holds_it = |bin: &Bin| matches!(&bin.entry.what, What::Feature(shelved) if shelved.scope.id == ask.scope.id);
    let Some(bin) = project.trash().all()?.into_iter().flatten().find(holds_it) else { return Ok(()) };
    Err(Failure::conflict(
        format!("that is an ask of {}, whose feature is in the trash", ask.asker()),
        format!("bring it back with `pm undo {}`, or run `pm ask --withdraw {}`", bin.entry.id, ask.id),
    ))
}

pub(super) fn withdraw(memory: &Memory, written: &str, actor: &Actor) -> Result<Ask> {
    close(memory, &find(memory, written)?.id, &actor.stamp, |ask| {
        let is_own =
            ask.agent == memory.cx.caller.name && actor.scope.as_ref().is_none_or(|scope| scope.id == ask.scope.id);
        let refusal =
            || Failure::conflict(format!("that is an ask of {}", ask.asker()), "only it or the person can withdraw it");
        (is_own || !actor.is_agent()).ok_or_else(refusal)
    })
}

fn find(memory: &Memory, written: &str) -> Result<Ask> {
    let open = memory.id_of::<Ask>(written).and_then(|id| memory.shelf().get(&id));
    open.map_err(|missing| if memory.shelf::<Ask>().archive().has(written) { closed() } else { missing })
}

fn closed() -> Failure {
    Failure::conflict("that ask has been closed already", "see `pm asks --all`")
}

fn close(memory: &Memory, id: &str, stamp: &Stamp, settle: impl FnOnce(&mut Ask) -> Result<()>) -> Result<Ask> {
    let (shelf, mut batch) = (memory.shelf::<Ask>(), memory.project.batch()?);
    let mut ask = shelf.find(id)?.ok_or_else(closed)?;
    settle(&mut ask)?;
    ask.closed = Some(stamp.clone());
    batch.put(&shelf.archive(), &ask)?;
    batch.discard(shelf.place(id));
    batch.commit()?;
    let what = ask
        .answer
        .as_ref()
        .map_or_else(|| "withdrew".into(), |answer| format!("answered {}: {answer}, to", ask.asker()));
    memory.tell(stamp, format!("{what} \"{}\"", ask.question));
    Ok(ask)
}
