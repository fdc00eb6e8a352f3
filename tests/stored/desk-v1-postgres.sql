-- A desk of format 1, with tickets that are paid, waiting, and cut short at each step.
CREATE FUNCTION course_refuse() RETURNS trigger
    LANGUAGE plpgsql
    AS $$BEGIN RAISE EXCEPTION 'append-only'; END$$;
CREATE TABLE checkpoint_blobs (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    channel text NOT NULL,
    version text NOT NULL,
    type text NOT NULL,
    blob bytea
);
CREATE TABLE checkpoint_migrations (
    v integer NOT NULL
);
CREATE TABLE checkpoint_writes (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    checkpoint_id text NOT NULL,
    task_id text NOT NULL,
    idx integer NOT NULL,
    channel text NOT NULL,
    type text,
    blob bytea NOT NULL,
    task_path text DEFAULT ''::text NOT NULL
);
CREATE TABLE checkpoints (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    checkpoint_id text NOT NULL,
    parent_checkpoint_id text,
    type text,
    checkpoint jsonb NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL
);
CREATE TABLE course_decisions (
    thread_id text NOT NULL,
    interrupt_id text NOT NULL,
    answer text NOT NULL,
    reviewer text NOT NULL,
    at text NOT NULL
);
CREATE TABLE course_formats (
    part text NOT NULL,
    version integer
);
CREATE TABLE desk_audit (
    n bigint NOT NULL,
    ticket_id text NOT NULL,
    at text NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    reason text NOT NULL
);
ALTER TABLE desk_audit ALTER COLUMN n ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME desk_audit_n_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE desk_refunds (
    n bigint NOT NULL,
    key text NOT NULL,
    ticket_id text NOT NULL,
    amount text NOT NULL,
    currency text NOT NULL,
    at text NOT NULL
);
ALTER TABLE desk_refunds ALTER COLUMN n ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME desk_refunds_n_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE desk_tickets (
    n bigint NOT NULL,
    ticket_id text NOT NULL,
    text text NOT NULL,
    status text NOT NULL,
    amount text,
    currency text,
    reason text DEFAULT ''::text NOT NULL,
    reply text DEFAULT ''::text NOT NULL,
    interrupt_id text
);
ALTER TABLE desk_tickets ALTER COLUMN n ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME desk_tickets_n_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO checkpoint_blobs VALUES ('paid', '', '__start__', '00000000000000000000000000000001.0.008959887984002601', 'msgpack', '\x82a97469636b65745f6964a470616964a474657874b1506c6561736520726566756e642024352e');
INSERT INTO checkpoint_blobs VALUES ('paid', '', 'reading', '00000000000000000000000000000003.0.19630003544116237', 'msgpack', '\x82a46b696e64a6726566756e64a6616d6f756e74c0');
INSERT INTO checkpoint_blobs VALUES ('waiting', '', '__start__', '00000000000000000000000000000001.0.9576983001133339', 'msgpack', '\x82a97469636b65745f6964a777616974696e67a474657874b3506c6561736520726566756e6420243132302e');
INSERT INTO checkpoint_blobs VALUES ('waiting', '', 'reading', '00000000000000000000000000000003.0.932461903813258', 'msgpack', '\x82a46b696e64a6726566756e64a6616d6f756e74c0');
INSERT INTO checkpoint_blobs VALUES ('cut short', '', '__start__', '00000000000000000000000000000001.0.8806138360832338', 'msgpack', '\x82a97469636b65745f6964a96375742073686f7274a474657874bb38eba78cec9b9020ed9998ebb688ed95b420eca3bcec84b8ec9a94');
INSERT INTO checkpoint_blobs VALUES ('cut short', '', 'reading', '00000000000000000000000000000003.0.961611871442261', 'msgpack', '\x82a46b696e64a6726566756e64a6616d6f756e74c0');
INSERT INTO checkpoint_blobs VALUES ('cut short', '', 'verdict', '00000000000000000000000000000005.0.7353890273693923', 'msgpack', '\x83a8617070726f766564c3a87265766965776572a3646179a46e6f7465a0');
INSERT INTO checkpoint_blobs VALUES ('before paying', '', '__start__', '00000000000000000000000000000001.0.03950752002502367', 'msgpack', '\x82a97469636b65745f6964ad6265666f726520706179696e67a474657874b1506c6561736520726566756e642024372e');
INSERT INTO checkpoint_blobs VALUES ('before paying', '', 'reading', '00000000000000000000000000000003.0.39951541116452804', 'msgpack', '\x82a46b696e64a6726566756e64a6616d6f756e74c0');
INSERT INTO checkpoint_blobs VALUES ('after paying', '', '__start__', '00000000000000000000000000000001.0.18811513365710764', 'msgpack', '\x82a97469636b65745f6964ac616674657220706179696e67a474657874b1506c6561736520726566756e642024382e');
INSERT INTO checkpoint_blobs VALUES ('after paying', '', 'reading', '00000000000000000000000000000003.0.6291482449123273', 'msgpack', '\x82a46b696e64a6726566756e64a6616d6f756e74c0');
INSERT INTO checkpoint_migrations VALUES (0);
INSERT INTO checkpoint_migrations VALUES (1);
INSERT INTO checkpoint_migrations VALUES (2);
INSERT INTO checkpoint_migrations VALUES (3);
INSERT INTO checkpoint_migrations VALUES (4);
INSERT INTO checkpoint_migrations VALUES (5);
INSERT INTO checkpoint_migrations VALUES (6);
INSERT INTO checkpoint_migrations VALUES (7);
INSERT INTO checkpoint_migrations VALUES (8);
INSERT INTO checkpoint_migrations VALUES (9);
INSERT INTO checkpoint_writes VALUES ('paid', '', '1f205d95-21f6-6aea-bfff-4adf1b0cb4bb', '897768c7-832c-9f96-f8d5-d4aab87325f4', 0, 'ticket_id', 'msgpack', '\xa470616964', '~__pregel_pull, __start__');
INSERT INTO checkpoint_writes VALUES ('paid', '', '1f205d95-21f6-6aea-bfff-4adf1b0cb4bb', '897768c7-832c-9f96-f8d5-d4aab87325f4', 1, 'text', 'msgpack', '\xb1506c6561736520726566756e642024352e', '~__pregel_pull, __start__');
INSERT INTO checkpoint_writes VALUES ('paid', '', '1f205d95-21f6-6aea-bfff-4adf1b0cb4bb', '897768c7-832c-9f96-f8d5-d4aab87325f4', 2, 'branch:to:classify', 'null', '\x', '~__pregel_pull, __start__');
INSERT INTO checkpoint_writes VALUES ('paid', '', '1f205d95-2218-61f7-8000-ffd17877a37c', '44794475-87d3-ffcd-aa62-5c0aa4260412', 0, 'reading', 'msgpack', '\x82a46b696e64a6726566756e64a6616d6f756e74c0', '~__pregel_pull, classify');
INSERT INTO checkpoint_writes VALUES ('paid', '', '1f205d95-2218-61f7-8000-ffd17877a37c', '44794475-87d3-ffcd-aa62-5c0aa4260412', 1, 'branch:to:policy', 'null', '\x', '~__pregel_pull, classify');
INSERT INTO checkpoint_writes VALUES ('paid', '', '1f205d95-23f1-63f7-8001-dfc20bdb652c', '608e5fa7-f617-4a62-c435-7aa3df11c6ce', 0, 'route', 'msgpack', '\xa3706179', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('paid', '', '1f205d95-23f1-63f7-8001-dfc20bdb652c', '608e5fa7-f617-4a62-c435-7aa3df11c6ce', 1, 'reason', 'msgpack', '\xb2697420697320756e646572202435302e3030', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('paid', '', '1f205d95-23f1-63f7-8001-dfc20bdb652c', '608e5fa7-f617-4a62-c435-7aa3df11c6ce', 2, 'amount', 'msgpack', '\xa135', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('paid', '', '1f205d95-23f1-63f7-8001-dfc20bdb652c', '608e5fa7-f617-4a62-c435-7aa3df11c6ce', 3, 'currency', 'msgpack', '\xa3555344', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('paid', '', '1f205d95-23f1-63f7-8001-dfc20bdb652c', '608e5fa7-f617-4a62-c435-7aa3df11c6ce', 4, 'branch:to:act', 'null', '\x', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('paid', '', '1f205d95-243d-6806-8002-72c92873248b', '42b64fcb-596c-7041-f5b5-f6b4593e1c8a', 0, 'status', 'msgpack', '\xa8726566756e646564', '~__pregel_pull, act');
INSERT INTO checkpoint_writes VALUES ('paid', '', '1f205d95-243d-6806-8002-72c92873248b', '42b64fcb-596c-7041-f5b5-f6b4593e1c8a', 1, 'reason', 'msgpack', '\xb2697420697320756e646572202435302e3030', '~__pregel_pull, act');
INSERT INTO checkpoint_writes VALUES ('waiting', '', '1f205d95-2554-61ee-bfff-4c8ca3e0d029', '773d551d-535a-1a53-ce50-e839d0ebbb1a', 0, 'ticket_id', 'msgpack', '\xa777616974696e67', '~__pregel_pull, __start__');
INSERT INTO checkpoint_writes VALUES ('waiting', '', '1f205d95-2554-61ee-bfff-4c8ca3e0d029', '773d551d-535a-1a53-ce50-e839d0ebbb1a', 1, 'text', 'msgpack', '\xb3506c6561736520726566756e6420243132302e', '~__pregel_pull, __start__');
INSERT INTO checkpoint_writes VALUES ('waiting', '', '1f205d95-2554-61ee-bfff-4c8ca3e0d029', '773d551d-535a-1a53-ce50-e839d0ebbb1a', 2, 'branch:to:classify', 'null', '\x', '~__pregel_pull, __start__');
INSERT INTO checkpoint_writes VALUES ('waiting', '', '1f205d95-256a-6bd3-8000-16f158ea03e6', 'bf6bc0ea-c226-7941-c6af-a1b6434d0681', 0, 'reading', 'msgpack', '\x82a46b696e64a6726566756e64a6616d6f756e74c0', '~__pregel_pull, classify');
INSERT INTO checkpoint_writes VALUES ('waiting', '', '1f205d95-256a-6bd3-8000-16f158ea03e6', 'bf6bc0ea-c226-7941-c6af-a1b6434d0681', 1, 'branch:to:policy', 'null', '\x', '~__pregel_pull, classify');
INSERT INTO checkpoint_writes VALUES ('waiting', '', '1f205d95-25ae-6ba3-8001-b913f9a0e632', 'cb45eea3-1c82-be0a-99a2-c07f6a8029ae', 0, 'route', 'msgpack', '\xa361736b', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('waiting', '', '1f205d95-25ae-6ba3-8001-b913f9a0e632', 'cb45eea3-1c82-be0a-99a2-c07f6a8029ae', 1, 'reason', 'msgpack', '\xb46974206973202435302e3030206f72206d6f7265', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('waiting', '', '1f205d95-25ae-6ba3-8001-b913f9a0e632', 'cb45eea3-1c82-be0a-99a2-c07f6a8029ae', 2, 'amount', 'msgpack', '\xa3313230', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('waiting', '', '1f205d95-25ae-6ba3-8001-b913f9a0e632', 'cb45eea3-1c82-be0a-99a2-c07f6a8029ae', 3, 'currency', 'msgpack', '\xa3555344', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('waiting', '', '1f205d95-25ae-6ba3-8001-b913f9a0e632', 'cb45eea3-1c82-be0a-99a2-c07f6a8029ae', 4, 'branch:to:approve', 'null', '\x', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('waiting', '', '1f205d95-25f4-6687-8002-748007b314a3', '9a368dee-0d64-8a4c-cc66-21bec7704f38', -3, '__interrupt__', 'msgpack', '\x91c801430293af6c616e6767726170682e7479706573a9496e7465727275707483a576616c756583a67469636b6574a777616974696e67a474657874b3506c6561736520726566756e6420243132302ea6726566756e64a7243132302e3030a26964d9206265653162376437303731366663363565636465353663376131313432383163af726573706f6e73655f736368656d6184aa70726f7065727469657383a8617070726f76656482a57469746c65a8417070726f766564a474797065a7626f6f6c65616ea8726576696577657282a57469746c65a85265766965776572a474797065a6737472696e67a46e6f746583a764656661756c74a0a57469746c65a44e6f7465a474797065a6737472696e67a8726571756972656492a8617070726f766564a87265766965776572a57469746c65a756657264696374a474797065a66f626a656374', '~__pregel_pull, approve');
INSERT INTO checkpoint_writes VALUES ('cut short', '', '1f205d95-26d1-63cc-bfff-05fcff535f67', 'bcb30bbf-3a0f-8d3e-b550-b94905160f84', 0, 'ticket_id', 'msgpack', '\xa96375742073686f7274', '~__pregel_pull, __start__');
INSERT INTO checkpoint_writes VALUES ('cut short', '', '1f205d95-26d1-63cc-bfff-05fcff535f67', 'bcb30bbf-3a0f-8d3e-b550-b94905160f84', 1, 'text', 'msgpack', '\xbb38eba78cec9b9020ed9998ebb688ed95b420eca3bcec84b8ec9a94', '~__pregel_pull, __start__');
INSERT INTO checkpoint_writes VALUES ('cut short', '', '1f205d95-26d1-63cc-bfff-05fcff535f67', 'bcb30bbf-3a0f-8d3e-b550-b94905160f84', 2, 'branch:to:classify', 'null', '\x', '~__pregel_pull, __start__');
INSERT INTO checkpoint_writes VALUES ('cut short', '', '1f205d95-26e4-6884-8000-82a2b635d5f1', '2a0d2af1-32dc-a9a7-1386-0cd49c4915a0', 0, 'reading', 'msgpack', '\x82a46b696e64a6726566756e64a6616d6f756e74c0', '~__pregel_pull, classify');
INSERT INTO checkpoint_writes VALUES ('cut short', '', '1f205d95-26e4-6884-8000-82a2b635d5f1', '2a0d2af1-32dc-a9a7-1386-0cd49c4915a0', 1, 'branch:to:policy', 'null', '\x', '~__pregel_pull, classify');
INSERT INTO checkpoint_writes VALUES ('cut short', '', '1f205d95-273b-6d9d-8001-519e398f85a1', '7aa5ebec-71fd-a840-cfbb-2a28917b2c44', 0, 'route', 'msgpack', '\xa361736b', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('cut short', '', '1f205d95-273b-6d9d-8001-519e398f85a1', '7aa5ebec-71fd-a840-cfbb-2a28917b2c44', 1, 'reason', 'msgpack', '\xb7697420697320e282a935302c303030206f72206d6f7265', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('cut short', '', '1f205d95-273b-6d9d-8001-519e398f85a1', '7aa5ebec-71fd-a840-cfbb-2a28917b2c44', 2, 'amount', 'msgpack', '\xa53830303030', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('cut short', '', '1f205d95-273b-6d9d-8001-519e398f85a1', '7aa5ebec-71fd-a840-cfbb-2a28917b2c44', 3, 'currency', 'msgpack', '\xa34b5257', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('cut short', '', '1f205d95-273b-6d9d-8001-519e398f85a1', '7aa5ebec-71fd-a840-cfbb-2a28917b2c44', 4, 'branch:to:approve', 'null', '\x', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('cut short', '', '1f205d95-27d2-61fa-8002-6b130e391f1a', '8667c3df-1a16-06e4-241a-78f35adde02a', -3, '__interrupt__', 'msgpack', '\x91c8014f0293af6c616e6767726170682e7479706573a9496e7465727275707483a576616c756583a67469636b6574a96375742073686f7274a474657874bb38eba78cec9b9020ed9998ebb688ed95b420eca3bcec84b8ec9a94a6726566756e64a9e282a938302c303030a26964d9206233623034316137316561353864613137376264313164353737353638393065af726573706f6e73655f736368656d6184aa70726f7065727469657383a8617070726f76656482a57469746c65a8417070726f766564a474797065a7626f6f6c65616ea8726576696577657282a57469746c65a85265766965776572a474797065a6737472696e67a46e6f746583a764656661756c74a0a57469746c65a44e6f7465a474797065a6737472696e67a8726571756972656492a8617070726f766564a87265766965776572a57469746c65a756657264696374a474797065a66f626a656374', '~__pregel_pull, approve');
INSERT INTO checkpoint_writes VALUES ('cut short', '', '1f205d95-27d2-61fa-8002-6b130e391f1a', '8667c3df-1a16-06e4-241a-78f35adde02a', -4, '__resume__', 'msgpack', '\x9183a8617070726f766564c3a87265766965776572a3646179a46e6f7465a0', '~__pregel_pull, approve');
INSERT INTO checkpoint_writes VALUES ('cut short', '', '1f205d95-27d2-61fa-8002-6b130e391f1a', '8667c3df-1a16-06e4-241a-78f35adde02a', 1, 'verdict', 'msgpack', '\x83a8617070726f766564c3a87265766965776572a3646179a46e6f7465a0', '~__pregel_pull, approve');
INSERT INTO checkpoint_writes VALUES ('cut short', '', '1f205d95-27d2-61fa-8002-6b130e391f1a', '8667c3df-1a16-06e4-241a-78f35adde02a', 2, 'branch:to:act', 'null', '\x', '~__pregel_pull, approve');
INSERT INTO checkpoint_writes VALUES ('before paying', '', '1f205d95-2a4a-6290-bfff-c6feeff95377', '2eee0d75-1d84-b7fd-c18c-4ddb5a17c5d3', 0, 'ticket_id', 'msgpack', '\xad6265666f726520706179696e67', '~__pregel_pull, __start__');
INSERT INTO checkpoint_writes VALUES ('before paying', '', '1f205d95-2a4a-6290-bfff-c6feeff95377', '2eee0d75-1d84-b7fd-c18c-4ddb5a17c5d3', 1, 'text', 'msgpack', '\xb1506c6561736520726566756e642024372e', '~__pregel_pull, __start__');
INSERT INTO checkpoint_writes VALUES ('before paying', '', '1f205d95-2a4a-6290-bfff-c6feeff95377', '2eee0d75-1d84-b7fd-c18c-4ddb5a17c5d3', 2, 'branch:to:classify', 'null', '\x', '~__pregel_pull, __start__');
INSERT INTO checkpoint_writes VALUES ('before paying', '', '1f205d95-2a66-6878-8000-bd087c34ee41', '135cd686-a890-f77a-fec5-fd3e51e2fa31', 0, 'reading', 'msgpack', '\x82a46b696e64a6726566756e64a6616d6f756e74c0', '~__pregel_pull, classify');
INSERT INTO checkpoint_writes VALUES ('before paying', '', '1f205d95-2a66-6878-8000-bd087c34ee41', '135cd686-a890-f77a-fec5-fd3e51e2fa31', 1, 'branch:to:policy', 'null', '\x', '~__pregel_pull, classify');
INSERT INTO checkpoint_writes VALUES ('before paying', '', '1f205d95-2aa8-6c23-8001-c883260bdb37', 'e27e9975-833d-59d0-0ce1-96f18ff84528', 0, 'route', 'msgpack', '\xa3706179', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('before paying', '', '1f205d95-2aa8-6c23-8001-c883260bdb37', 'e27e9975-833d-59d0-0ce1-96f18ff84528', 1, 'reason', 'msgpack', '\xb2697420697320756e646572202435302e3030', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('before paying', '', '1f205d95-2aa8-6c23-8001-c883260bdb37', 'e27e9975-833d-59d0-0ce1-96f18ff84528', 2, 'amount', 'msgpack', '\xa137', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('before paying', '', '1f205d95-2aa8-6c23-8001-c883260bdb37', 'e27e9975-833d-59d0-0ce1-96f18ff84528', 3, 'currency', 'msgpack', '\xa3555344', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('before paying', '', '1f205d95-2aa8-6c23-8001-c883260bdb37', 'e27e9975-833d-59d0-0ce1-96f18ff84528', 4, 'branch:to:act', 'null', '\x', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('after paying', '', '1f205d95-2bf9-611b-bfff-b82d5b826ada', '74359285-bc5d-a54e-2f57-6458580a6640', 0, 'ticket_id', 'msgpack', '\xac616674657220706179696e67', '~__pregel_pull, __start__');
INSERT INTO checkpoint_writes VALUES ('after paying', '', '1f205d95-2bf9-611b-bfff-b82d5b826ada', '74359285-bc5d-a54e-2f57-6458580a6640', 1, 'text', 'msgpack', '\xb1506c6561736520726566756e642024382e', '~__pregel_pull, __start__');
INSERT INTO checkpoint_writes VALUES ('after paying', '', '1f205d95-2bf9-611b-bfff-b82d5b826ada', '74359285-bc5d-a54e-2f57-6458580a6640', 2, 'branch:to:classify', 'null', '\x', '~__pregel_pull, __start__');
INSERT INTO checkpoint_writes VALUES ('after paying', '', '1f205d95-2c14-68fe-8000-7c1a13b4870f', '48c7370a-2843-1ca9-aee1-72d5b7c4c1d4', 0, 'reading', 'msgpack', '\x82a46b696e64a6726566756e64a6616d6f756e74c0', '~__pregel_pull, classify');
INSERT INTO checkpoint_writes VALUES ('after paying', '', '1f205d95-2c14-68fe-8000-7c1a13b4870f', '48c7370a-2843-1ca9-aee1-72d5b7c4c1d4', 1, 'branch:to:policy', 'null', '\x', '~__pregel_pull, classify');
INSERT INTO checkpoint_writes VALUES ('after paying', '', '1f205d95-2c23-6ec1-8001-494af662fe6d', '508eba7c-731a-5d2c-453f-cda641f3837e', 0, 'route', 'msgpack', '\xa3706179', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('after paying', '', '1f205d95-2c23-6ec1-8001-494af662fe6d', '508eba7c-731a-5d2c-453f-cda641f3837e', 1, 'reason', 'msgpack', '\xb2697420697320756e646572202435302e3030', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('after paying', '', '1f205d95-2c23-6ec1-8001-494af662fe6d', '508eba7c-731a-5d2c-453f-cda641f3837e', 2, 'amount', 'msgpack', '\xa138', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('after paying', '', '1f205d95-2c23-6ec1-8001-494af662fe6d', '508eba7c-731a-5d2c-453f-cda641f3837e', 3, 'currency', 'msgpack', '\xa3555344', '~__pregel_pull, policy');
INSERT INTO checkpoint_writes VALUES ('after paying', '', '1f205d95-2c23-6ec1-8001-494af662fe6d', '508eba7c-731a-5d2c-453f-cda641f3837e', 4, 'branch:to:act', 'null', '\x', '~__pregel_pull, policy');
INSERT INTO checkpoints VALUES ('paid', '', '1f205d95-21f6-6aea-bfff-4adf1b0cb4bb', NULL, NULL, '{"v": 4, "id": "1f205d95-21f6-6aea-bfff-4adf1b0cb4bb", "ts": "2027-01-01T11:48:54.573926+00:00", "versions_seen": {"__input__": {}}, "channel_values": {}, "channel_versions": {"__start__": "00000000000000000000000000000001.0.008959887984002601"}, "updated_channels": ["__start__"]}', '{"step": -1, "source": "input", "parents": {}}');
INSERT INTO checkpoints VALUES ('paid', '', '1f205d95-2218-61f7-8000-ffd17877a37c', '1f205d95-21f6-6aea-bfff-4adf1b0cb4bb', NULL, '{"v": 4, "id": "1f205d95-2218-61f7-8000-ffd17877a37c", "ts": "2027-01-01T11:48:54.587620+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.008959887984002601"}}, "channel_values": {"text": "Please refund $5.", "ticket_id": "paid", "branch:to:classify": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.027486997435341554", "__start__": "00000000000000000000000000000002.0.027486997435341554", "ticket_id": "00000000000000000000000000000002.0.027486997435341554", "branch:to:classify": "00000000000000000000000000000002.0.027486997435341554"}, "updated_channels": ["branch:to:classify", "text", "ticket_id"]}', '{"step": 0, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('paid', '', '1f205d95-23f1-63f7-8001-dfc20bdb652c', '1f205d95-2218-61f7-8000-ffd17877a37c', NULL, '{"v": 4, "id": "1f205d95-23f1-63f7-8001-dfc20bdb652c", "ts": "2027-01-01T11:48:54.781413+00:00", "versions_seen": {"classify": {"branch:to:classify": "00000000000000000000000000000002.0.027486997435341554"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.008959887984002601"}}, "channel_values": {"text": "Please refund $5.", "ticket_id": "paid", "branch:to:policy": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.027486997435341554", "reading": "00000000000000000000000000000003.0.19630003544116237", "__start__": "00000000000000000000000000000002.0.027486997435341554", "ticket_id": "00000000000000000000000000000002.0.027486997435341554", "branch:to:policy": "00000000000000000000000000000003.0.19630003544116237", "branch:to:classify": "00000000000000000000000000000003.0.19630003544116237"}, "updated_channels": ["branch:to:policy", "reading"]}', '{"step": 1, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('paid', '', '1f205d95-243d-6806-8002-72c92873248b', '1f205d95-23f1-63f7-8001-dfc20bdb652c', NULL, '{"v": 4, "id": "1f205d95-243d-6806-8002-72c92873248b", "ts": "2027-01-01T11:48:54.812646+00:00", "versions_seen": {"policy": {"branch:to:policy": "00000000000000000000000000000003.0.19630003544116237"}, "classify": {"branch:to:classify": "00000000000000000000000000000002.0.027486997435341554"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.008959887984002601"}}, "channel_values": {"text": "Please refund $5.", "route": "pay", "amount": "5", "reason": "it is under $50.00", "currency": "USD", "ticket_id": "paid", "branch:to:act": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.027486997435341554", "route": "00000000000000000000000000000004.0.24144128396085363", "amount": "00000000000000000000000000000004.0.24144128396085363", "reason": "00000000000000000000000000000004.0.24144128396085363", "reading": "00000000000000000000000000000003.0.19630003544116237", "currency": "00000000000000000000000000000004.0.24144128396085363", "__start__": "00000000000000000000000000000002.0.027486997435341554", "ticket_id": "00000000000000000000000000000002.0.027486997435341554", "branch:to:act": "00000000000000000000000000000004.0.24144128396085363", "branch:to:policy": "00000000000000000000000000000004.0.24144128396085363", "branch:to:classify": "00000000000000000000000000000003.0.19630003544116237"}, "updated_channels": ["amount", "branch:to:act", "currency", "reason", "route"]}', '{"step": 2, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('paid', '', '1f205d95-249d-6fa2-8003-b15bb23cdcd9', '1f205d95-243d-6806-8002-72c92873248b', NULL, '{"v": 4, "id": "1f205d95-249d-6fa2-8003-b15bb23cdcd9", "ts": "2027-01-01T11:48:54.852153+00:00", "versions_seen": {"act": {"branch:to:act": "00000000000000000000000000000004.0.24144128396085363"}, "policy": {"branch:to:policy": "00000000000000000000000000000003.0.19630003544116237"}, "classify": {"branch:to:classify": "00000000000000000000000000000002.0.027486997435341554"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.008959887984002601"}}, "channel_values": {"text": "Please refund $5.", "route": "pay", "amount": "5", "reason": "it is under $50.00", "status": "refunded", "currency": "USD", "ticket_id": "paid"}, "channel_versions": {"text": "00000000000000000000000000000002.0.027486997435341554", "route": "00000000000000000000000000000004.0.24144128396085363", "amount": "00000000000000000000000000000004.0.24144128396085363", "reason": "00000000000000000000000000000005.0.06007405603623539", "status": "00000000000000000000000000000005.0.06007405603623539", "reading": "00000000000000000000000000000003.0.19630003544116237", "currency": "00000000000000000000000000000004.0.24144128396085363", "__start__": "00000000000000000000000000000002.0.027486997435341554", "ticket_id": "00000000000000000000000000000002.0.027486997435341554", "branch:to:act": "00000000000000000000000000000005.0.06007405603623539", "branch:to:policy": "00000000000000000000000000000004.0.24144128396085363", "branch:to:classify": "00000000000000000000000000000003.0.19630003544116237"}, "updated_channels": ["reason", "status"]}', '{"step": 3, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('waiting', '', '1f205d95-2554-61ee-bfff-4c8ca3e0d029', NULL, NULL, '{"v": 4, "id": "1f205d95-2554-61ee-bfff-4c8ca3e0d029", "ts": "2027-01-01T11:48:54.926779+00:00", "versions_seen": {"__input__": {}}, "channel_values": {}, "channel_versions": {"__start__": "00000000000000000000000000000001.0.9576983001133339"}, "updated_channels": ["__start__"]}', '{"step": -1, "source": "input", "parents": {}}');
INSERT INTO checkpoints VALUES ('waiting', '', '1f205d95-256a-6bd3-8000-16f158ea03e6', '1f205d95-2554-61ee-bfff-4c8ca3e0d029', NULL, '{"v": 4, "id": "1f205d95-256a-6bd3-8000-16f158ea03e6", "ts": "2027-01-01T11:48:54.936035+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.9576983001133339"}}, "channel_values": {"text": "Please refund $120.", "ticket_id": "waiting", "branch:to:classify": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.8869909525156559", "__start__": "00000000000000000000000000000002.0.8869909525156559", "ticket_id": "00000000000000000000000000000002.0.8869909525156559", "branch:to:classify": "00000000000000000000000000000002.0.8869909525156559"}, "updated_channels": ["branch:to:classify", "text", "ticket_id"]}', '{"step": 0, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('before paying', '', '1f205d95-2a4a-6290-bfff-c6feeff95377', NULL, NULL, '{"v": 4, "id": "1f205d95-2a4a-6290-bfff-c6feeff95377", "ts": "2027-01-01T11:48:55.446989+00:00", "versions_seen": {"__input__": {}}, "channel_values": {}, "channel_versions": {"__start__": "00000000000000000000000000000001.0.03950752002502367"}, "updated_channels": ["__start__"]}', '{"step": -1, "source": "input", "parents": {}}');
INSERT INTO checkpoints VALUES ('waiting', '', '1f205d95-25ae-6ba3-8001-b913f9a0e632', '1f205d95-256a-6bd3-8000-16f158ea03e6', NULL, '{"v": 4, "id": "1f205d95-25ae-6ba3-8001-b913f9a0e632", "ts": "2027-01-01T11:48:54.963869+00:00", "versions_seen": {"classify": {"branch:to:classify": "00000000000000000000000000000002.0.8869909525156559"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.9576983001133339"}}, "channel_values": {"text": "Please refund $120.", "ticket_id": "waiting", "branch:to:policy": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.8869909525156559", "reading": "00000000000000000000000000000003.0.932461903813258", "__start__": "00000000000000000000000000000002.0.8869909525156559", "ticket_id": "00000000000000000000000000000002.0.8869909525156559", "branch:to:policy": "00000000000000000000000000000003.0.932461903813258", "branch:to:classify": "00000000000000000000000000000003.0.932461903813258"}, "updated_channels": ["branch:to:policy", "reading"]}', '{"step": 1, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('waiting', '', '1f205d95-25f4-6687-8002-748007b314a3', '1f205d95-25ae-6ba3-8001-b913f9a0e632', NULL, '{"v": 4, "id": "1f205d95-25f4-6687-8002-748007b314a3", "ts": "2027-01-01T11:48:54.992421+00:00", "versions_seen": {"policy": {"branch:to:policy": "00000000000000000000000000000003.0.932461903813258"}, "classify": {"branch:to:classify": "00000000000000000000000000000002.0.8869909525156559"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.9576983001133339"}}, "channel_values": {"text": "Please refund $120.", "route": "ask", "amount": "120", "reason": "it is $50.00 or more", "currency": "USD", "ticket_id": "waiting", "branch:to:approve": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.8869909525156559", "route": "00000000000000000000000000000004.0.9447845623241006", "amount": "00000000000000000000000000000004.0.9447845623241006", "reason": "00000000000000000000000000000004.0.9447845623241006", "reading": "00000000000000000000000000000003.0.932461903813258", "currency": "00000000000000000000000000000004.0.9447845623241006", "__start__": "00000000000000000000000000000002.0.8869909525156559", "ticket_id": "00000000000000000000000000000002.0.8869909525156559", "branch:to:policy": "00000000000000000000000000000004.0.9447845623241006", "branch:to:approve": "00000000000000000000000000000004.0.9447845623241006", "branch:to:classify": "00000000000000000000000000000003.0.932461903813258"}, "updated_channels": ["amount", "branch:to:approve", "currency", "reason", "route"]}', '{"step": 2, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('cut short', '', '1f205d95-26d1-63cc-bfff-05fcff535f67', NULL, NULL, '{"v": 4, "id": "1f205d95-26d1-63cc-bfff-05fcff535f67", "ts": "2027-01-01T11:48:55.082884+00:00", "versions_seen": {"__input__": {}}, "channel_values": {}, "channel_versions": {"__start__": "00000000000000000000000000000001.0.8806138360832338"}, "updated_channels": ["__start__"]}', '{"step": -1, "source": "input", "parents": {}}');
INSERT INTO checkpoints VALUES ('cut short', '', '1f205d95-26e4-6884-8000-82a2b635d5f1', '1f205d95-26d1-63cc-bfff-05fcff535f67', NULL, '{"v": 4, "id": "1f205d95-26e4-6884-8000-82a2b635d5f1", "ts": "2027-01-01T11:48:55.090765+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.8806138360832338"}}, "channel_values": {"text": "8만원 환불해 주세요", "ticket_id": "cut short", "branch:to:classify": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.5821699161028204", "__start__": "00000000000000000000000000000002.0.5821699161028204", "ticket_id": "00000000000000000000000000000002.0.5821699161028204", "branch:to:classify": "00000000000000000000000000000002.0.5821699161028204"}, "updated_channels": ["branch:to:classify", "text", "ticket_id"]}', '{"step": 0, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('cut short', '', '1f205d95-273b-6d9d-8001-519e398f85a1', '1f205d95-26e4-6884-8000-82a2b635d5f1', NULL, '{"v": 4, "id": "1f205d95-273b-6d9d-8001-519e398f85a1", "ts": "2027-01-01T11:48:55.126544+00:00", "versions_seen": {"classify": {"branch:to:classify": "00000000000000000000000000000002.0.5821699161028204"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.8806138360832338"}}, "channel_values": {"text": "8만원 환불해 주세요", "ticket_id": "cut short", "branch:to:policy": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.5821699161028204", "reading": "00000000000000000000000000000003.0.961611871442261", "__start__": "00000000000000000000000000000002.0.5821699161028204", "ticket_id": "00000000000000000000000000000002.0.5821699161028204", "branch:to:policy": "00000000000000000000000000000003.0.961611871442261", "branch:to:classify": "00000000000000000000000000000003.0.961611871442261"}, "updated_channels": ["branch:to:policy", "reading"]}', '{"step": 1, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('cut short', '', '1f205d95-27d2-61fa-8002-6b130e391f1a', '1f205d95-273b-6d9d-8001-519e398f85a1', NULL, '{"v": 4, "id": "1f205d95-27d2-61fa-8002-6b130e391f1a", "ts": "2027-01-01T11:48:55.188086+00:00", "versions_seen": {"policy": {"branch:to:policy": "00000000000000000000000000000003.0.961611871442261"}, "classify": {"branch:to:classify": "00000000000000000000000000000002.0.5821699161028204"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.8806138360832338"}}, "channel_values": {"text": "8만원 환불해 주세요", "route": "ask", "amount": "80000", "reason": "it is ₩50,000 or more", "currency": "KRW", "ticket_id": "cut short", "branch:to:approve": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.5821699161028204", "route": "00000000000000000000000000000004.0.1703899677716434", "amount": "00000000000000000000000000000004.0.1703899677716434", "reason": "00000000000000000000000000000004.0.1703899677716434", "reading": "00000000000000000000000000000003.0.961611871442261", "currency": "00000000000000000000000000000004.0.1703899677716434", "__start__": "00000000000000000000000000000002.0.5821699161028204", "ticket_id": "00000000000000000000000000000002.0.5821699161028204", "branch:to:policy": "00000000000000000000000000000004.0.1703899677716434", "branch:to:approve": "00000000000000000000000000000004.0.1703899677716434", "branch:to:classify": "00000000000000000000000000000003.0.961611871442261"}, "updated_channels": ["amount", "branch:to:approve", "currency", "reason", "route"]}', '{"step": 2, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('cut short', '', '1f205d95-29c2-6912-8003-c7f23d805f18', '1f205d95-27d2-61fa-8002-6b130e391f1a', NULL, '{"v": 4, "id": "1f205d95-29c2-6912-8003-c7f23d805f18", "ts": "2027-01-01T11:48:55.391431+00:00", "versions_seen": {"policy": {"branch:to:policy": "00000000000000000000000000000003.0.961611871442261"}, "approve": {"branch:to:approve": "00000000000000000000000000000004.0.1703899677716434"}, "classify": {"branch:to:classify": "00000000000000000000000000000002.0.5821699161028204"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.8806138360832338"}, "__interrupt__": {"text": "00000000000000000000000000000002.0.5821699161028204", "route": "00000000000000000000000000000004.0.1703899677716434", "amount": "00000000000000000000000000000004.0.1703899677716434", "reason": "00000000000000000000000000000004.0.1703899677716434", "reading": "00000000000000000000000000000003.0.961611871442261", "currency": "00000000000000000000000000000004.0.1703899677716434", "__start__": "00000000000000000000000000000002.0.5821699161028204", "ticket_id": "00000000000000000000000000000002.0.5821699161028204", "branch:to:policy": "00000000000000000000000000000004.0.1703899677716434", "branch:to:approve": "00000000000000000000000000000004.0.1703899677716434", "branch:to:classify": "00000000000000000000000000000003.0.961611871442261"}}, "channel_values": {"text": "8만원 환불해 주세요", "route": "ask", "amount": "80000", "reason": "it is ₩50,000 or more", "currency": "KRW", "ticket_id": "cut short", "branch:to:act": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.5821699161028204", "route": "00000000000000000000000000000004.0.1703899677716434", "amount": "00000000000000000000000000000004.0.1703899677716434", "reason": "00000000000000000000000000000004.0.1703899677716434", "reading": "00000000000000000000000000000003.0.961611871442261", "verdict": "00000000000000000000000000000005.0.7353890273693923", "currency": "00000000000000000000000000000004.0.1703899677716434", "__start__": "00000000000000000000000000000002.0.5821699161028204", "ticket_id": "00000000000000000000000000000002.0.5821699161028204", "branch:to:act": "00000000000000000000000000000005.0.7353890273693923", "branch:to:policy": "00000000000000000000000000000004.0.1703899677716434", "branch:to:approve": "00000000000000000000000000000005.0.7353890273693923", "branch:to:classify": "00000000000000000000000000000003.0.961611871442261"}, "updated_channels": ["branch:to:act", "verdict"]}', '{"step": 3, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('before paying', '', '1f205d95-2a66-6878-8000-bd087c34ee41', '1f205d95-2a4a-6290-bfff-c6feeff95377', NULL, '{"v": 4, "id": "1f205d95-2a66-6878-8000-bd087c34ee41", "ts": "2027-01-01T11:48:55.458591+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.03950752002502367"}}, "channel_values": {"text": "Please refund $7.", "ticket_id": "before paying", "branch:to:classify": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.35470878585313903", "__start__": "00000000000000000000000000000002.0.35470878585313903", "ticket_id": "00000000000000000000000000000002.0.35470878585313903", "branch:to:classify": "00000000000000000000000000000002.0.35470878585313903"}, "updated_channels": ["branch:to:classify", "text", "ticket_id"]}', '{"step": 0, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('before paying', '', '1f205d95-2aa8-6c23-8001-c883260bdb37', '1f205d95-2a66-6878-8000-bd087c34ee41', NULL, '{"v": 4, "id": "1f205d95-2aa8-6c23-8001-c883260bdb37", "ts": "2027-01-01T11:48:55.485720+00:00", "versions_seen": {"classify": {"branch:to:classify": "00000000000000000000000000000002.0.35470878585313903"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.03950752002502367"}}, "channel_values": {"text": "Please refund $7.", "ticket_id": "before paying", "branch:to:policy": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.35470878585313903", "reading": "00000000000000000000000000000003.0.39951541116452804", "__start__": "00000000000000000000000000000002.0.35470878585313903", "ticket_id": "00000000000000000000000000000002.0.35470878585313903", "branch:to:policy": "00000000000000000000000000000003.0.39951541116452804", "branch:to:classify": "00000000000000000000000000000003.0.39951541116452804"}, "updated_channels": ["branch:to:policy", "reading"]}', '{"step": 1, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('before paying', '', '1f205d95-2b02-6cc8-8002-1d697c5edbfa', '1f205d95-2aa8-6c23-8001-c883260bdb37', NULL, '{"v": 4, "id": "1f205d95-2b02-6cc8-8002-1d697c5edbfa", "ts": "2027-01-01T11:48:55.522596+00:00", "versions_seen": {"policy": {"branch:to:policy": "00000000000000000000000000000003.0.39951541116452804"}, "classify": {"branch:to:classify": "00000000000000000000000000000002.0.35470878585313903"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.03950752002502367"}}, "channel_values": {"text": "Please refund $7.", "route": "pay", "amount": "7", "reason": "it is under $50.00", "currency": "USD", "ticket_id": "before paying", "branch:to:act": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.35470878585313903", "route": "00000000000000000000000000000004.0.6178465395861578", "amount": "00000000000000000000000000000004.0.6178465395861578", "reason": "00000000000000000000000000000004.0.6178465395861578", "reading": "00000000000000000000000000000003.0.39951541116452804", "currency": "00000000000000000000000000000004.0.6178465395861578", "__start__": "00000000000000000000000000000002.0.35470878585313903", "ticket_id": "00000000000000000000000000000002.0.35470878585313903", "branch:to:act": "00000000000000000000000000000004.0.6178465395861578", "branch:to:policy": "00000000000000000000000000000004.0.6178465395861578", "branch:to:classify": "00000000000000000000000000000003.0.39951541116452804"}, "updated_channels": ["amount", "branch:to:act", "currency", "reason", "route"]}', '{"step": 2, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('after paying', '', '1f205d95-2bf9-611b-bfff-b82d5b826ada', NULL, NULL, '{"v": 4, "id": "1f205d95-2bf9-611b-bfff-b82d5b826ada", "ts": "2027-01-01T11:48:55.623494+00:00", "versions_seen": {"__input__": {}}, "channel_values": {}, "channel_versions": {"__start__": "00000000000000000000000000000001.0.18811513365710764"}, "updated_channels": ["__start__"]}', '{"step": -1, "source": "input", "parents": {}}');
INSERT INTO checkpoints VALUES ('after paying', '', '1f205d95-2c14-68fe-8000-7c1a13b4870f', '1f205d95-2bf9-611b-bfff-b82d5b826ada', NULL, '{"v": 4, "id": "1f205d95-2c14-68fe-8000-7c1a13b4870f", "ts": "2027-01-01T11:48:55.634738+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.18811513365710764"}}, "channel_values": {"text": "Please refund $8.", "ticket_id": "after paying", "branch:to:classify": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.37507152754173334", "__start__": "00000000000000000000000000000002.0.37507152754173334", "ticket_id": "00000000000000000000000000000002.0.37507152754173334", "branch:to:classify": "00000000000000000000000000000002.0.37507152754173334"}, "updated_channels": ["branch:to:classify", "text", "ticket_id"]}', '{"step": 0, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('after paying', '', '1f205d95-2c23-6ec1-8001-494af662fe6d', '1f205d95-2c14-68fe-8000-7c1a13b4870f', NULL, '{"v": 4, "id": "1f205d95-2c23-6ec1-8001-494af662fe6d", "ts": "2027-01-01T11:48:55.641027+00:00", "versions_seen": {"classify": {"branch:to:classify": "00000000000000000000000000000002.0.37507152754173334"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.18811513365710764"}}, "channel_values": {"text": "Please refund $8.", "ticket_id": "after paying", "branch:to:policy": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.37507152754173334", "reading": "00000000000000000000000000000003.0.6291482449123273", "__start__": "00000000000000000000000000000002.0.37507152754173334", "ticket_id": "00000000000000000000000000000002.0.37507152754173334", "branch:to:policy": "00000000000000000000000000000003.0.6291482449123273", "branch:to:classify": "00000000000000000000000000000003.0.6291482449123273"}, "updated_channels": ["branch:to:policy", "reading"]}', '{"step": 1, "source": "loop", "parents": {}}');
INSERT INTO checkpoints VALUES ('after paying', '', '1f205d95-2c9a-60c2-8002-1e9ebb2eb2c6', '1f205d95-2c23-6ec1-8001-494af662fe6d', NULL, '{"v": 4, "id": "1f205d95-2c9a-60c2-8002-1e9ebb2eb2c6", "ts": "2027-01-01T11:48:55.689415+00:00", "versions_seen": {"policy": {"branch:to:policy": "00000000000000000000000000000003.0.6291482449123273"}, "classify": {"branch:to:classify": "00000000000000000000000000000002.0.37507152754173334"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.18811513365710764"}}, "channel_values": {"text": "Please refund $8.", "route": "pay", "amount": "8", "reason": "it is under $50.00", "currency": "USD", "ticket_id": "after paying", "branch:to:act": null}, "channel_versions": {"text": "00000000000000000000000000000002.0.37507152754173334", "route": "00000000000000000000000000000004.0.9462537548590517", "amount": "00000000000000000000000000000004.0.9462537548590517", "reason": "00000000000000000000000000000004.0.9462537548590517", "reading": "00000000000000000000000000000003.0.6291482449123273", "currency": "00000000000000000000000000000004.0.9462537548590517", "__start__": "00000000000000000000000000000002.0.37507152754173334", "ticket_id": "00000000000000000000000000000002.0.37507152754173334", "branch:to:act": "00000000000000000000000000000004.0.9462537548590517", "branch:to:policy": "00000000000000000000000000000004.0.9462537548590517", "branch:to:classify": "00000000000000000000000000000003.0.6291482449123273"}, "updated_channels": ["amount", "branch:to:act", "currency", "reason", "route"]}', '{"step": 2, "source": "loop", "parents": {}}');
INSERT INTO course_decisions VALUES ('cut short', 'b3b041a71ea58da177bd11d57756890e', '{"approved": true, "reviewer": "day", "note": ""}', 'day', '2027-01-01T11:48:55.375+00:00');
INSERT INTO course_formats VALUES ('desk', 1);
INSERT INTO course_formats VALUES ('approvals', 1);
INSERT INTO desk_audit OVERRIDING SYSTEM VALUE VALUES (1, 'paid', '2027-01-01T11:48:54.546+00:00', 'customer', 'submitted', 'Please refund $5.');
INSERT INTO desk_audit OVERRIDING SYSTEM VALUE VALUES (2, 'paid', '2027-01-01T11:48:54.832+00:00', 'desk', 'refunded', '$5.00: it is under $50.00');
INSERT INTO desk_audit OVERRIDING SYSTEM VALUE VALUES (3, 'waiting', '2027-01-01T11:48:54.911+00:00', 'customer', 'submitted', 'Please refund $120.');
INSERT INTO desk_audit OVERRIDING SYSTEM VALUE VALUES (4, 'waiting', '2027-01-01T11:48:55.041+00:00', 'desk', 'waiting', 'it is $50.00 or more');
INSERT INTO desk_audit OVERRIDING SYSTEM VALUE VALUES (5, 'cut short', '2027-01-01T11:48:55.053+00:00', 'customer', 'submitted', '8만원 환불해 주세요');
INSERT INTO desk_audit OVERRIDING SYSTEM VALUE VALUES (6, 'cut short', '2027-01-01T11:48:55.242+00:00', 'desk', 'waiting', 'it is ₩50,000 or more');
INSERT INTO desk_audit OVERRIDING SYSTEM VALUE VALUES (7, 'never started', '2027-01-01T11:48:55.260+00:00', 'customer', 'submitted', 'Please refund $6.');
INSERT INTO desk_audit OVERRIDING SYSTEM VALUE VALUES (8, 'cut short', '2027-01-01T11:48:55.376+00:00', 'day', 'approved', '');
INSERT INTO desk_audit OVERRIDING SYSTEM VALUE VALUES (9, 'before paying', '2027-01-01T11:48:55.435+00:00', 'customer', 'submitted', 'Please refund $7.');
INSERT INTO desk_audit OVERRIDING SYSTEM VALUE VALUES (10, 'after paying', '2027-01-01T11:48:55.606+00:00', 'customer', 'submitted', 'Please refund $8.');
INSERT INTO desk_audit OVERRIDING SYSTEM VALUE VALUES (11, 'after paying', '2027-01-01T11:48:55.711+00:00', 'desk', 'refunded', '$8.00: it is under $50.00');
INSERT INTO desk_refunds OVERRIDING SYSTEM VALUE VALUES (1, 'refund:paid', 'paid', '5', 'USD', '2027-01-01T11:48:54.831+00:00');
INSERT INTO desk_refunds OVERRIDING SYSTEM VALUE VALUES (2, 'refund:after paying', 'after paying', '8', 'USD', '2027-01-01T11:48:55.710+00:00');
INSERT INTO desk_tickets OVERRIDING SYSTEM VALUE VALUES (1, 'paid', 'Please refund $5.', 'refunded', '5', 'USD', 'it is under $50.00', '', NULL);
INSERT INTO desk_tickets OVERRIDING SYSTEM VALUE VALUES (2, 'waiting', 'Please refund $120.', 'waiting', '120', 'USD', 'it is $50.00 or more', '', 'bee1b7d70716fc65ecde56c7a114281c');
INSERT INTO desk_tickets OVERRIDING SYSTEM VALUE VALUES (4, 'never started', 'Please refund $6.', 'unfinished', NULL, NULL, '', '', NULL);
INSERT INTO desk_tickets OVERRIDING SYSTEM VALUE VALUES (3, 'cut short', '8만원 환불해 주세요', 'unfinished', '80000', 'KRW', 'it is ₩50,000 or more', '', 'b3b041a71ea58da177bd11d57756890e');
INSERT INTO desk_tickets OVERRIDING SYSTEM VALUE VALUES (5, 'before paying', 'Please refund $7.', 'unfinished', NULL, NULL, '', '', NULL);
INSERT INTO desk_tickets OVERRIDING SYSTEM VALUE VALUES (6, 'after paying', 'Please refund $8.', 'unfinished', NULL, NULL, '', '', NULL);
SELECT pg_catalog.setval('desk_audit_n_seq', 11, true);
SELECT pg_catalog.setval('desk_refunds_n_seq', 2, true);
SELECT pg_catalog.setval('desk_tickets_n_seq', 6, true);
ALTER TABLE ONLY checkpoint_blobs
    ADD CONSTRAINT checkpoint_blobs_pkey PRIMARY KEY (thread_id, checkpoint_ns, channel, version);
ALTER TABLE ONLY checkpoint_migrations
    ADD CONSTRAINT checkpoint_migrations_pkey PRIMARY KEY (v);
ALTER TABLE ONLY checkpoint_writes
    ADD CONSTRAINT checkpoint_writes_pkey PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id, task_id, idx);
ALTER TABLE ONLY checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id);
ALTER TABLE ONLY course_decisions
    ADD CONSTRAINT course_decisions_pkey PRIMARY KEY (thread_id, interrupt_id);
ALTER TABLE ONLY course_formats
    ADD CONSTRAINT course_formats_pkey PRIMARY KEY (part);
ALTER TABLE ONLY desk_audit
    ADD CONSTRAINT desk_audit_pkey PRIMARY KEY (n);
ALTER TABLE ONLY desk_refunds
    ADD CONSTRAINT desk_refunds_key_key UNIQUE (key);
ALTER TABLE ONLY desk_refunds
    ADD CONSTRAINT desk_refunds_pkey PRIMARY KEY (n);
ALTER TABLE ONLY desk_tickets
    ADD CONSTRAINT desk_tickets_pkey PRIMARY KEY (n);
ALTER TABLE ONLY desk_tickets
    ADD CONSTRAINT desk_tickets_ticket_id_key UNIQUE (ticket_id);
CREATE INDEX checkpoint_blobs_thread_id_idx ON checkpoint_blobs USING btree (thread_id);
CREATE INDEX checkpoint_writes_thread_id_idx ON checkpoint_writes USING btree (thread_id);
CREATE INDEX checkpoints_thread_id_idx ON checkpoints USING btree (thread_id);
CREATE INDEX desk_audit_by_ticket ON desk_audit USING btree (ticket_id);
CREATE INDEX desk_tickets_by_status ON desk_tickets USING btree (status, n);
CREATE TRIGGER desk_audit_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON desk_audit FOR EACH STATEMENT EXECUTE FUNCTION course_refuse();
CREATE TRIGGER desk_refunds_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON desk_refunds FOR EACH STATEMENT EXECUTE FUNCTION course_refuse();
