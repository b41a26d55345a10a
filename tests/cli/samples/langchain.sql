BEGIN TRANSACTION;
CREATE TABLE message_store (
	id INTEGER NOT NULL, 
	session_id TEXT, 
	message TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "message_store" VALUES(1,'s1','{"type": "human", "data": {"content": "I keep bees in Troms\u00f8.", "additional_kwargs": {}, "response_metadata": {}, "type": "human", "name": null, "id": "lc_dda8f33e-bffd-4b14-a89d-1dbf37bb69ba"}}');
INSERT INTO "message_store" VALUES(2,'s1','{"type": "ai", "data": {"content": "How many hives?", "additional_kwargs": {}, "response_metadata": {}, "type": "ai", "name": null, "id": "lc_d9417a1c-7e60-406c-9ce8-b15b09d44c47", "tool_calls": [], "invalid_tool_calls": [], "usage_metadata": null}}');
INSERT INTO "message_store" VALUES(3,'s2','{"type": "human", "data": {"content": "I am allergic to penicillin.", "additional_kwargs": {}, "response_metadata": {}, "type": "human", "name": null, "id": "lc_7792dc3f-1326-474a-8b54-116a7812f2fb"}}');
COMMIT;
