-- A store as format 1 has it. Every later release must open it, so it is never edited.
PRAGMA application_id = 1349286193;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE code (digest TEXT PRIMARY KEY, files TEXT NOT NULL);
INSERT INTO "code" VALUES('0c2c682858f69d289f12925778ed208f4b0a528d91a04395a579c61ec74191dc','{"ada.py": "def best_move(sticks):\n    return min(3, sticks)\n"}');
CREATE TABLE results (suite TEXT, submission TEXT, record TEXT NOT NULL, PRIMARY KEY (suite, submission));
INSERT INTO "results" VALUES('c4434411398c7fa567f3c68f5af3d2f4459bce7fd4e5a1dba667de91d5790b0a','9ed44300dd40a7d10c0b09e6a64dc9505ca7cce13b301d2d624fbad0e1779626','{"status":"graded","file":"ada.py","message":"","location":null,"checks":[["failed","Your code gave a wrong answer.",["best_move(6)","2","3",[],""],""],["passed","",null,""],["passed","",null,""],["passed","",null,""],["failed","Your code gave a wrong answer.",["best_move(5)","","3",[],""],"test_best_move.py:33: check(5, 6, 7)\ntest_best_move.py:12: assert best_move(sticks) in right_moves\nAssertionError"],["failed","Your code gave a wrong answer.",["best_move(14)","","3",[],""],"test_best_move.py:40: check(9, 10, 11, 13, 14)\ntest_best_move.py:12: assert best_move(sticks) in right_moves\nAssertionError"],["failed","Your code gave a wrong answer.",["best_move(18)","","3",[],""],"test_best_move.py:47: check(15, 18)\ntest_best_move.py:12: assert best_move(sticks) in right_moves\nAssertionError"],["failed","Your code gave a wrong answer.",["best_move(17)","","3",[],""],"test_best_move.py:55: check(sticks)\ntest_best_move.py:12: assert best_move(sticks) in right_moves\nAssertionError"]],"warnings":[],"counterexample":[["best_move(5)","1","3",[],""],"Your code gave a wrong answer.",[],{"count":5,"winning_take":1}],"diagnosis":{"mistake":"always-takes-most","hint":"The function seems to take as many sticks as it may, whatever that leaves for the opponent. Look at whether the result of each move has any effect on your choice."}}');
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('seed','1234');
CREATE TABLE written (path TEXT, digest TEXT, PRIMARY KEY (path, digest));
INSERT INTO "written" VALUES('reports/ada.html','3f4c950ae95f805116fab170604ebbb4220716fb14e2c36fbea26e9e2fbb5077');
INSERT INTO "written" VALUES('class.html','799aae513b8ac904c569f98abe55a2196a4138273ed2aa128e1e5151b56701a0');
INSERT INTO "written" VALUES('grades.xlsx','55d1b086a45265ee711cb7f7656397f69bf2aa0584695266f5d9a9113a77d100');
INSERT INTO "written" VALUES('grades.csv','19c5190d2b26e892fe9a629d89e30027f87d27f147077073b064fcff07052465');
COMMIT;
