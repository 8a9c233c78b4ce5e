/* librdkafka's functions. The library is loaded when a job first needs it. */
#pragma once

#include <librdkafka/rdkafka.h>

#include "base/library.h"

/* clang-format off */
#define RD_FUNCTIONS(F) \
    F(rd_kafka_, err2str) F(rd_kafka_, last_error) F(rd_kafka_, fatal_error) \
    F(rd_kafka_, error_code) F(rd_kafka_, error_string) F(rd_kafka_, error_is_retriable) \
    F(rd_kafka_, error_destroy) F(rd_kafka_, mem_free) F(rd_kafka_, version) \
    \
    F(rd_kafka_, conf_new) F(rd_kafka_, conf_destroy) F(rd_kafka_, conf_set) \
    F(rd_kafka_, conf_set_opaque) F(rd_kafka_, conf_set_log_cb) F(rd_kafka_, conf_set_error_cb) \
    F(rd_kafka_, conf_set_dr_msg_cb) F(rd_kafka_, conf_get_default_topic_conf) \
    F(rd_kafka_, topic_conf_set_partitioner_cb) F(rd_kafka_, msg_partitioner_murmur2_random) \
    F(rd_kafka_, conf_interceptor_add_on_new) F(rd_kafka_, interceptor_add_on_request_sent) \
    F(rd_kafka_, interceptor_add_on_acknowledgement) \
    F(rd_kafka_, message_latency) F(rd_kafka_, message_broker_id) \
    \
    F(rd_kafka_, new) F(rd_kafka_, destroy_flags) F(rd_kafka_, poll) F(rd_kafka_, opaque) \
    F(rd_kafka_, clusterid) F(rd_kafka_, metadata) F(rd_kafka_, metadata_destroy) \
    F(rd_kafka_, topic_new) F(rd_kafka_, topic_destroy) F(rd_kafka_, topic_name) \
    F(rd_kafka_, sasl_set_credentials) \
    \
    F(rd_kafka_, queue_new) F(rd_kafka_, queue_destroy) F(rd_kafka_, queue_get_main) \
    F(rd_kafka_, queue_io_event_enable) F(rd_kafka_, queue_poll) F(rd_kafka_, event_error) \
    F(rd_kafka_, event_destroy) F(rd_kafka_, event_topic_partition_list) \
    \
    F(rd_kafka_, consume_start_queue) F(rd_kafka_, consume_stop) F(rd_kafka_, consume_queue) \
    F(rd_kafka_, consume_batch_queue) F(rd_kafka_, message_destroy) F(rd_kafka_, message_errstr) \
    F(rd_kafka_, message_timestamp) F(rd_kafka_, message_headers) F(rd_kafka_, header_cnt) \
    F(rd_kafka_, header_get_all) F(rd_kafka_, get_watermark_offsets) \
    \
    F(rd_kafka_, topic_partition_list_new) F(rd_kafka_, topic_partition_list_add) \
    F(rd_kafka_, topic_partition_list_destroy) F(rd_kafka_, offsets_for_times) \
    F(rd_kafka_, queue_get_consumer) F(rd_kafka_, committed) F(rd_kafka_, commit_queue) \
    \
    F(rd_kafka_, produceva) F(rd_kafka_, produce_batch) F(rd_kafka_, flush) F(rd_kafka_, purge) \
    F(rd_kafka_, headers_new) F(rd_kafka_, headers_destroy) F(rd_kafka_, header_add) \
    \
    F(rd_kafka_, init_transactions) F(rd_kafka_, begin_transaction) \
    F(rd_kafka_, send_offsets_to_transaction) F(rd_kafka_, commit_transaction) \
    F(rd_kafka_, abort_transaction) F(rd_kafka_, consumer_group_metadata_new) \
    F(rd_kafka_, consumer_group_metadata_destroy) \
    \
    F(rd_kafka_, NewTopic_new) F(rd_kafka_, NewTopic_set_config) F(rd_kafka_, NewTopic_destroy) \
    F(rd_kafka_, AdminOptions_new) F(rd_kafka_, AdminOptions_set_validate_only) \
    F(rd_kafka_, AdminOptions_destroy) F(rd_kafka_, CreateTopics) \
    F(rd_kafka_, event_CreateTopics_result) \
    F(rd_kafka_, CreateTopics_result_topics) F(rd_kafka_, topic_result_error) \
    F(rd_kafka_, AdminOptions_set_request_timeout) \
    F(rd_kafka_, AdminOptions_set_operation_timeout) F(rd_kafka_, DeleteRecords_new) \
    F(rd_kafka_, DeleteRecords_destroy) F(rd_kafka_, DeleteRecords) \
    F(rd_kafka_, event_DeleteRecords_result) F(rd_kafka_, DeleteRecords_result_offsets) \
    \
    F(rd_kafka_, conf_set_rebalance_cb) F(rd_kafka_, subscribe) F(rd_kafka_, consumer_poll) \
    F(rd_kafka_, assign) F(rd_kafka_, assignment_lost) F(rd_kafka_, consumer_close)
/* clang-format on */

typedef struct rd_functions {
    RD_FUNCTIONS(LIBRARY_POINTER)
} rd_functions;

/* Filled in once rd_load has succeeded. */
extern rd_functions rd;

/* Any thread may call this, any number of times. */
weir_status rd_load(weir_error *err);
