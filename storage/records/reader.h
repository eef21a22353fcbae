// Reads or tails a job's record log, with no lock and a small window of memory.
//
// Error codes: "damaged_log", "newer_format", "bad_cursor", "io_error", "out_of_memory".
#ifndef FDTD_STORAGE_RECORDS_READER_H
#define FDTD_STORAGE_RECORDS_READER_H

#include "storage/records/cursor.h"
#include "storage/records/description.h"

// What the caller knows of the log's writer. It decides what a bad or missing record means.
enum record_log_state {
    RECORD_LOG_GROWING, // the job has not ended: a writer will finish or mend the record
    RECORD_LOG_STOPPED, // it failed or was cancelled: only the last record may be cut short
    RECORD_LOG_SEALED,  // it succeeded: every record must be whole, up to the seal
};

enum record_status {
    RECORD_FOUND,
    RECORD_NONE, // no more: for now if the log is growing, or else for good
    RECORD_FAILED,
};

enum { RECORD_MAX_STEPS = 256 };

struct record {
    struct record_cursor cursor;
    int64_t run, monitor, first_step, steps;
    const double *samples; // [component][step], until the next call; NULL if it was not wanted
};

struct record_reader;

// The log need not exist yet.
struct record_reader *record_reader_open(const char *folder, struct error *error);
void record_reader_close(struct record_reader *reader);

// Reads the log's description, which lives as long as the reader. Must have found it before the
// calls below.
enum record_status record_reader_describe(struct record_reader *reader, enum record_log_state state,
                                          const struct record_description **description,
                                          struct error *error);

// Frees that description, and goes on with an equal one, which must outlive the reader.
void record_reader_borrow_description(struct record_reader *reader,
                                      const struct record_description *equal);

// The next record of any monitor. Its samples are checked and given only if wanted[monitor].
enum record_status record_reader_next(struct record_reader *reader, enum record_log_state state,
                                      const bool *wanted, struct record *record,
                                      struct error *error);

// Goes on after the cursor's record. RECORD_NONE if a growing log does not hold it yet, as after a
// power cut.
enum record_status record_reader_seek(struct record_reader *reader, enum record_log_state state,
                                      struct record_cursor cursor, struct error *error);

// Whether the log has been removed since it was found. It can still be read.
bool record_reader_log_is_gone(const struct record_reader *reader);

// Goes back to the first record.
void record_reader_rewind(struct record_reader *reader);

// Where the record after the last one read begins, and its number.
struct record_place {
    int64_t offset, sequence;
};
struct record_place record_reader_place(const struct record_reader *reader);

#endif
