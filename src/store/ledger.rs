//! Every reply of a model, counted once. It outlasts features and the harnesses' own transcripts.
//!
//! Runners only append the conversations that they see to a list, so that none of them loads SQLite.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Connection, Row, params};

use super::lines::Lines;
use super::{Project, file};
use crate::model::cost::{Cursors, Payer, Source, Spend, Usage};
use crate::model::trash::Which;
use crate::model::{Failure, IoContext, Result};
use crate::sys::lock::Lock;

const SCHEMA: &str = "
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS sources (place INTEGER PRIMARY KEY, source TEXT, cursors TEXT, is_open INTEGER);
    CREATE TABLE IF NOT EXISTS spends (id TEXT PRIMARY KEY, at INTEGER, model TEXT, agent TEXT, scope_id TEXT,
        scope TEXT, task TEXT, input INTEGER, output INTEGER, cache_read INTEGER, cache_write INTEGER, money REAL) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS in_order ON spends (at / 900, model, agent, scope_id, task, money IS NULL,
        at, scope, input, output, cache_read, cache_write, money);";
/// A reply that is seen again stays with whoever had it first, and may have grown.
const ADD: &str = "INSERT INTO spends VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET output = max(output, excluded.output), money = max(money, excluded.money)";
/// Every time zone's days start on a quarter of an hour.
const SUMS: &str = "SELECT max(at), model, agent, scope_id, scope, task,
    sum(input), sum(output), sum(cache_read), sum(cache_write), sum(money)
    FROM spends GROUP BY at / 900, model, agent, scope_id, task, money IS NULL";

pub struct Ledger {
    database: Connection,
    dir: PathBuf,
    _lock: Lock,
}

/// What one payer spent on one model in a quarter of an hour.
pub struct Sum {
    pub at: Timestamp,
    pub model: String,
    pub payer: Payer,
    pub usage: Usage,
}

impl Project {
    pub fn note_source(&self, source: &Source) -> Result<()> {
        file::append_json(&self.cost_dir().join("sources.jsonl"), source).map(drop)
    }

    /// None if nothing has ever cost anything here.
    pub fn ledger_if_any(&self) -> Result<Option<Ledger>> {
        self.cost_dir().exists().then(|| self.ledger()).transpose()
    }

    pub fn ledger(&self) -> Result<Ledger> {
        let dir = self.check_is_here().map(|()| self.cost_dir())?;
        let _lock = Lock::acquire(&dir.join("lock"), 0).cannot_at("lock", &dir)?;
        let open = || {
            let database = Connection::open(dir.join("ledger.db"))?;
            database
                .busy_timeout(Duration::from_secs(5))
                .and_then(|()| database.execute_batch(SCHEMA))
                .map(|()| database)
        };
        Ok(Ledger { database: open().map_err(|error| fault(&dir, &error))?, dir, _lock })
    }

    fn cost_dir(&self) -> PathBuf {
        self.local().join("cost")
    }
}

impl Ledger {
    /// Counts what is new in each conversation that is open. `read` also says whether one may still grow.
    pub fn catch_up(&self, mut read: impl FnMut(&Source, &mut Cursors) -> (Vec<Spend>, bool)) -> Result<()> {
        let last = self.database.query_row("SELECT max(place) FROM sources", [], |row| row.get::<_, Option<i64>>(0));
        let (last, mut new) = (last.map_err(|error| fault(&self.dir, &error))?, Vec::new());
        let listed = Lines::open(&[(self.dir.join("sources.jsonl"), None)])?;
        let more = listed.forward(last.unwrap_or_default().unsigned_abs(), |place, line| {
            new.extend(
                line.ends_with(b"\n").then(|| (place.cast_signed(), String::from_utf8_lossy(line).into_owned())),
            );
            true
        });
        more.cannot_at("read", &self.dir)?;
        self.transact(|| {
            for (place, line) in &new {
                self.database.execute("INSERT OR IGNORE INTO sources VALUES (?, ?, '{}', 1)", params![place, line])?;
            }
            let mut open =
                self.database.prepare("SELECT place, source, cursors FROM sources WHERE is_open ORDER BY place")?;
            let open: Vec<(i64, String, String)> =
                open.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
            for (place, source, before) in open {
                let (source, mut cursors) =
                    (serde_json::from_str::<Source>(&source), serde_json::from_str(&before).unwrap_or_default());
                let Ok(source) = source else { continue };
                let (spends, is_open) = read(&source, &mut cursors);
                spends.iter().try_for_each(|spend| self.insert(spend, &source.payer))?;
                let after = serde_json::json!(cursors).to_string();
                if after != before || !is_open {
                    self.database.execute(
                        "UPDATE sources SET cursors = ?, is_open = ? WHERE place = ?",
                        params![after, is_open, place],
                    )?;
                }
            }
            Ok(())
        })
    }

    pub fn add(&self, spend: &Spend, payer: &Payer) -> Result<()> {
        self.transact(|| self.insert(spend, payer))
    }

    /// Oldest first.
    pub fn sums(&self) -> Result<Vec<Sum>> {
        let sum = |row: &Row| {
            let tokens = |column| row.get::<_, i64>(column).map(i64::unsigned_abs);
            let (input, output, cache_read, cache_write) = (tokens(6)?, tokens(7)?, tokens(8)?, tokens(9)?);
            Ok(Sum {
                at: Timestamp::from_second(row.get(0)?).unwrap_or_default(),
                model: row.get(1)?,
                payer: Payer {
                    agent: row.get(2)?,
                    scope: Which { id: row.get(3)?, name: row.get(4)? },
                    task: row.get(5)?,
                },
                usage: Usage { input, output, cache_read, cache_write, money: row.get(10)?, unpriced: 0 },
            })
        };
        self.transact(|| self.database.prepare(SUMS)?.query_map([], sum)?.collect())
    }

    fn insert(
        &self,
        Spend { id, at, model, usage }: &Spend,
        Payer { agent, scope, task }: &Payer,
    ) -> rusqlite::Result<()> {
        let [input, output, read, written] =
            [usage.input, usage.output, usage.cache_read, usage.cache_write].map(u64::cast_signed);
        let row = params![
            id,
            at.as_second(),
            model,
            agent,
            scope.id,
            scope.name,
            task,
            input,
            output,
            read,
            written,
            usage.money
        ];
        self.database.prepare_cached(ADD)?.execute(row).map(drop)
    }

    fn transact<T>(&self, work: impl FnOnce() -> rusqlite::Result<T>) -> Result<T> {
        let whole = || {
            let (transaction, outcome) = (self.database.unchecked_transaction()?, work()?);
            transaction.commit().map(|()| outcome)
        };
        whole().map_err(|error| fault(&self.dir, &error))
    }
}

fn fault(dir: &std::path::Path, error: &rusqlite::Error) -> Failure {
    Failure::system(
        format!("cannot use {}: {error}", dir.join("ledger.db").display()),
        "if it is damaged, move it away, and pm counts again what the transcripts still hold",
    )
}
