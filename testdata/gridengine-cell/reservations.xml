<?xml version='1.0'?>
<qrstat xmlns:xsd="http://arc.liv.ac.uk/repos/darcs/sge/source/dist/util/resources/schemas/qrstat/qrstat.xsd">
   <ar_summary>
      <id>1</id>
      <name>course</name>
      <owner>root</owner>
      <state>w</state>
      <start_time>2026-12-31T05:52:00</start_time>
      <end_time>2026-12-31T06:52:00</end_time>
      <duration>01:00:00</duration>
      <submission_time>2026-12-31T02:52:50</submission_time>
      <group>sgeadmin</group>
      <account>sge</account>
      <granted_slots_list>
         <granted_slots  queue_instance="all.q@vm" slots="1"/>
      </granted_slots_list>
      <acl_list>
         <acl  user="alice"/>
         <acl  user="carol"/>
      </acl_list>
   </ar_summary>
   <ar_summary>
      <id>2</id>
      <name>other</name>
      <owner>root</owner>
      <state>w</state>
      <start_time>2026-12-31T05:52:00</start_time>
      <end_time>2026-12-31T06:52:00</end_time>
      <duration>01:00:00</duration>
      <submission_time>2026-12-31T02:52:50</submission_time>
      <group>sgeadmin</group>
      <account>sge</account>
      <granted_slots_list>
         <granted_slots  queue_instance="all.q@vm" slots="1"/>
      </granted_slots_list>
      <xacl_list>
         <acl  user="bob"/>
      </xacl_list>
   </ar_summary>
   <ar_summary>
      <id>3</id>
      <name/>
      <owner>root</owner>
      <state>E</state>
      <start_time>2026-12-31T02:52:51</start_time>
      <end_time>2026-12-31T02:53:51</end_time>
      <duration>00:01:00</duration>
      <message>reserved queue low.q@vm is disabled</message>
      <submission_time>2026-12-31T02:52:51</submission_time>
      <group>sgeadmin</group>
      <account>sge</account>
      <granted_slots_list>
         <granted_slots  queue_instance="low.q@vm" slots="1"/>
      </granted_slots_list>
   </ar_summary>
</qrstat>
