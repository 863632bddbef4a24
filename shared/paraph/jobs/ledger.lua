#!lua flags=allow-oom
-- The job ledger. Every change of a job's state is one operation here, so it is atomic and safe to run twice.
-- Redis does not undo a script that fails, so each operation checks first and writes last. It runs on a full Redis
-- too, since a job in flight must be able to end, and intake bounds how many there are.
--
--   paraph:job:<id>    hash: version, digest (of the job), generation, state. Until it is done, also job_id, job (JSON
--                      as submitted), stream, accepted_at, stage, attempts, entered_at, queued_at, claimed_at, token,
--                      outage_since and letter. Once it has ended, entry (in the stream named by `ended_in`).
--   paraph:input:<id>  hash: what each stage has left for the next
--   paraph:due         sorted set of every unfinished job, by when the sweeper should next look at it
--   paraph:aside       set of the unfinished jobs that wait for one damaged or refused record, not for the whole store
--   paraph:claimed     hash: for each Celery list, the latest queued_at of a job claimed from it
--   paraph:outbox      stream of evidence that the archiver has yet to write to the store
--   paraph:counts      hash of the counters behind the metrics
--   paraph:alive:...   set for a while by each sign of life
--
-- States: queued -> running -> queued (next stage) | waiting (to be tried again) | done | dead -> waiting | dropped

local DUE, CLAIMED, DEAD, OUTBOX, COUNTS = 'paraph:due', 'paraph:claimed', 'paraph:dead', 'paraph:outbox', 'paraph:counts'
local ASIDE = 'paraph:aside'
local FIRST_STAGE, VERSION = 'preprocess', 1
local LOOK_AGAIN_MS, ALIVE_MS = 2000, 60000

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function key(id) return 'paraph:job:' .. id end
local function inputs(id) return 'paraph:input:' .. id end
local function get(id, ...) return unpack(redis.call('HMGET', key(id), ...)) end
local function set(id, ...) redis.call('HSET', key(id), ...) end
local function count(name, by) redis.call('HINCRBY', COUNTS, name, by or 1) end
local function alive(what) redis.call('SET', 'paraph:alive:' .. what, 1, 'PX', ALIVE_MS) end

-- The Celery list of a stage. Urgent jobs have priority 0, which has no suffix.
local function list_of(stage, stream) return stream == 'paraph:jobs:urgent' and stage or stage .. ':1' end

local function holds(id, token)
  local state, current = get(id, 'state', 'token')
  return state == 'running' and current == token
end

-- Returns the wake-up call that the caller must send.
local function enqueue(id, stage)
  set(id, 'state', 'queued', 'stage', stage, 'queued_at', now)
  redis.call('ZADD', DUE, now + LOOK_AGAIN_MS, id)
  return {id, stage, (get(id, 'stream'))}
end

-- Times go in buckets of up to 2, 4, 8 ... ms.
local function stage_ended(id)
  local stage, claimed_at = get(id, 'stage', 'claimed_at')
  local ms, bucket = math.max(0, now - claimed_at), 2
  while bucket < ms do bucket = bucket * 2 end
  count('stage:' .. stage .. ':' .. bucket)
  count('stage_ms:' .. stage, ms)
  alive(stage)
end

local function add_evidence(id, kind, outcome, basis)
  redis.call('XADD', OUTBOX, '*', 'id', id, 'kind', kind, 'outcome', outcome, 'basis', basis or 'null')
end

local function close(id)
  redis.call('DEL', inputs(id))
  redis.call('SREM', ASIDE, id)
  redis.call('ZREM', DUE, id)
end

local function make_dead_letter(id, cause, message)
  local job_id, job, generation, stage, attempts = get(id, 'job_id', 'job', 'generation', 'stage', 'attempts')
  local head = cjson.encode({
    letter_id = id, job_id = job_id, generation = tonumber(generation), stage = stage, cause = cause,
    message = message, attempts = tonumber(attempts), at_ms = now, version = VERSION,
  })
  local letter = head:sub(1, -2) .. ',"job":' .. job .. '}'
  local entry = redis.call('XADD', DEAD, '*', 'job_id', job_id, 'json', letter)
  set(id, 'state', 'dead', 'letter', letter, 'entry', entry, 'cause', cause)
  add_evidence(id, 'dead', letter)
  count('died:' .. cause)
  count('dead:' .. cause)
  close(id)
end

local function wait(id, delay_ms)
  set(id, 'state', 'waiting')
  redis.call('ZADD', DUE, now + delay_ms, id)
end

local function crashed(id, max_attempts, message)
  if tonumber((get(id, 'attempts'))) >= tonumber(max_attempts) then return make_dead_letter(id, 'crashed', message) end
  redis.call('HINCRBY', key(id), 'attempts', 1)
  wait(id, 0)
end

local operations = {}

-- Moves one entry from an intake stream into the ledger.
function operations.admit(stream, entry, id, job)
  if #redis.call('XRANGE', stream, entry, entry) == 0 then return false end
  local digest, first, wake = redis.sha1hex(job):sub(1, 20), get(id, 'digest'), false

  local function open(name, stage)
    set(name, 'version', VERSION, 'digest', digest, 'job_id', id, 'job', job, 'stream', stream, 'generation', 1,
      'stage', stage, 'attempts', 1, 'accepted_at', entry:match('%d+'), 'entered_at', now)
  end

  if not first then
    open(id, FIRST_STAGE)
    wake = enqueue(id, FIRST_STAGE)
  elseif first ~= digest then
    local letter_id = id .. '~' .. digest:sub(1, 12)
    if not get(letter_id, 'digest') then
      open(letter_id, 'intake')
      make_dead_letter(letter_id, 'job_id_conflict', 'another job has this id; submit this one again under a new id')
    end
  end
  redis.call('XDEL', stream, entry)
  return wake
end

function operations.claim(id, stage, token, lease_ms, host)
  local state, current, stream, queued_at = get(id, 'state', 'stage', 'stream', 'queued_at')
  if not holds(id, token) then
    if state ~= 'queued' or current ~= stage then return false end
    set(id, 'state', 'running', 'token', token, 'claimed_at', now)
    redis.call('ZADD', DUE, now + lease_ms, id)
    local list = list_of(stage, stream)
    if tonumber(queued_at) > tonumber(redis.call('HGET', CLAIMED, list) or 0) then
      redis.call('HSET', CLAIMED, list, queued_at)
    end
    alive(stage .. '@' .. host)
  end
  return {redis.call('HGET', inputs(id), stage), get(id, 'job', 'stream', 'generation', 'accepted_at')}
end

-- With no input, the job goes back to a stage that it has been through.
function operations.advance(id, token, stage, input)
  if not holds(id, token) then return false end
  if input then redis.call('HSET', inputs(id), stage, input) end
  stage_ended(id)
  set(id, 'entered_at', now)
  return enqueue(id, stage)
end

-- What remains of the record is only enough to know a resubmission and to find the outcome.
function operations.finish(id, token, stream, kind, label, outcome, basis)
  if not holds(id, token) then return false end
  local digest, generation = get(id, 'digest', 'generation')
  local entry = redis.call('XADD', stream, '*', 'job_id', id, 'json', outcome)
  add_evidence(id, kind, outcome, basis)
  stage_ended(id)
  count('finished:' .. label)
  redis.call('DEL', key(id))
  set(id, 'version', VERSION, 'digest', digest, 'generation', generation, 'state', 'done', 'ended_in', stream,
    'entry', entry)
  close(id)
  return true
end

function operations.refuse(id, token, cause, message)
  if not holds(id, token) then return end
  stage_ended(id)
  make_dead_letter(id, cause, message)
end

function operations.crash(id, token, max_attempts, message)
  if holds(id, token) then crashed(id, max_attempts, message) end
end

-- An outage spends time, not attempts. The pause grows with the outage, up to half a minute.
function operations.postpone(id, token, stage, limit_ms, jitter, cause, message, aside)
  if not holds(id, token) then return end
  local since = tonumber(get(id, 'outage_since') or now)
  if now - since >= tonumber(limit_ms) then return make_dead_letter(id, cause, message) end
  redis.call(aside == '1' and 'SADD' or 'SREM', ASIDE, id)
  set(id, 'outage_since', since, 'stage', stage)
  wait(id, math.floor(math.min(500 + (now - since) / 2, 30000) * jitter))
end

function operations.sweep(max_attempts, most)
  local wakes = {}
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', DUE, '-inf', now, 'LIMIT', 0, most)) do
    local state, stage, stream, queued_at = get(id, 'state', 'stage', 'stream', 'queued_at')
    if state == 'running' then
      count('lapsed:' .. stage)
      crashed(id, max_attempts, 'the worker died or ran past its time limit on every attempt')
      state = get(id, 'state')
    end
    if state == 'waiting' then
      wakes[#wakes + 1] = enqueue(id, stage)
    elseif state == 'queued' then
      -- Waiting in a backlog is no failure. The message is lost only if its list is empty or has moved past it.
      local list = list_of(stage, stream)
      local overtaken = tonumber(redis.call('HGET', CLAIMED, list) or 0) > queued_at + LOOK_AGAIN_MS
      if overtaken or redis.call('LLEN', list) == 0 then
        wakes[#wakes + 1] = enqueue(id, stage)
      else
        redis.call('ZADD', DUE, now + LOOK_AGAIN_MS, id)
      end
    else
      close(id)
    end
  end
  return wakes
end

-- Names the generation, so that a repeated call cannot act on the job's next dead letter.
local function remove_dead_letter(id, generation)
  local state, current, entry, cause = get(id, 'state', 'generation', 'entry', 'cause')
  if state ~= 'dead' or current ~= generation then return false end
  redis.call('XDEL', DEAD, entry)
  count('dead:' .. cause, -1)
  return true
end

function operations.retry(id, generation)
  if get(id, 'job_id') ~= id or not remove_dead_letter(id, generation) then return false end
  set(id, 'generation', generation + 1, 'attempts', 1, 'stage', FIRST_STAGE, 'entered_at', now)
  redis.call('HDEL', key(id), 'letter', 'entry', 'cause', 'outage_since')
  wait(id, 0)
  return true
end

function operations.drop(id, generation, basis)
  if not remove_dead_letter(id, generation) then return false end
  set(id, 'state', 'dropped')
  add_evidence(id, 'dropped', (get(id, 'letter')), basis)
  return true
end

-- Takes entries of the outbox that the store now has. Only then may their records expire; a dead letter's never does.
function operations.archived(keep_ms, ...)
  for _, entry in ipairs({...}) do
    local found = redis.call('XRANGE', OUTBOX, entry, entry)[1]
    if found then
      local id, kind = found[2][2], found[2][4]
      if kind ~= 'dead' then redis.call('PEXPIRE', key(id), keep_ms) end
      redis.call('XDEL', OUTBOX, entry)
    end
  end
end

-- Takes a lock, or keeps it for longer. With no time, gives it up.
function operations.lock(name, token, ms)
  local holder = redis.call('GET', name)
  if holder and holder ~= token then return false end
  if ms == '0' then redis.call('DEL', name) else redis.call('SET', name, token, 'PX', ms) end
  return true
end

operations.beat = alive

return operations[ARGV[1]](unpack(ARGV, 2))
